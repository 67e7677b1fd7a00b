/* phasefuzz case, format 1
 * id: cmpfuse-fuse
 * kind: wrong-output
 * passes: mem2reg,constfold,isel,cmpfuse
 * culprit: cmpfuse
 * subject: phasefuzz 0.1.0
 * faults: cmpfuse-signedness
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 997357431736443485 --size 100 --dialect gnu11
 * replay: phasefuzz replay cmpfuse-signedness.c
 */
int a;
void f(int b) {
  if (2 > b - 1U) return;
  a = 1;
}
int main(void) {
  f(0);
  return a;
}
