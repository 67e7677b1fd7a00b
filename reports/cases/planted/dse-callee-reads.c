/* phasefuzz case, format 1
 * id: dse-overwritten
 * kind: wrong-output
 * passes: dse
 * culprit: dse
 * subject: phasefuzz 0.1.0
 * faults: dse-callee-reads
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 249
 * origin: phasefuzz gen --seed 17539457299085616037 --size 100 --dialect gnu11
 * replay: phasefuzz replay dse-callee-reads.c
 */
int a;
void f(int b, int c, int *d, int e, int *i, int *j, int k, int m, int n) {
  a = a + n;
}
int main(void) {
  f(0, 0, 0, 0, 0, 0, 0, 0, 0);
  f(0, 0, 0, 0, 0, 0, 0, 0, 0);
  return a;
}
