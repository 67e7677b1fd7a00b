/* phasefuzz case, format 1
 * id: dce-dead
 * kind: wrong-output
 * passes: dce
 * culprit: dce
 * subject: phasefuzz 0.1.0
 * faults: dce-last-argument
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 232
 * origin: phasefuzz gen --seed 6944699389408048720 --size 70 --dialect gnu11
 * replay: phasefuzz replay dce-last-argument.c
 */
int a;
void f(int *b, int (*c)(int, int), int *d, int e, int (*i)(int, int), int j, int *k, int m) {
  a = m;
}
int main(void) {
  f(0, 0, 0, 0, 0, 0, 0, 0);
  return a;
}
