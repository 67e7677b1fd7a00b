/* phasefuzz case, format 1
 * id: color-allocate
 * kind: wrong-output
 * passes: cse:distance=1000000,mem2reg,color
 * culprit: color
 * subject: phasefuzz 0.1.0
 * faults: color-floats-over-calls
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 255
 * origin: phasefuzz gen --seed 2692678386136541029 --size 70 --dialect gnu11
 * replay: phasefuzz replay color-floats-over-calls.c
 */
int a;
void f(int b, float c) {
  int d = 0 - 0.0;
  a = c;
}
int main(void) {
  f(1, 0);
  f(0, 0);
  return a;
}
