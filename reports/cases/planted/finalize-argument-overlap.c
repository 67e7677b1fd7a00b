/* phasefuzz case, format 1
 * id: finalize-wrong-code
 * kind: wrong-output
 * passes: mem2reg
 * culprit: finalize
 * subject: phasefuzz 0.1.0
 * faults: finalize-argument-overlap
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 4875296541801375354 --size 70 --dialect gnu11
 * replay: phasefuzz replay finalize-argument-overlap.c
 */
void f(int a, int b, int c, int d, int e, int i, int *j, int k, int m) {}
int main(void) {
  int n = 0 ^ 0;
  f(0, 0, 0, 0, 0, 0, &n, 0, 1);
  return n;
}
