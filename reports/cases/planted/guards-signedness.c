/* phasefuzz case, format 1
 * id: guards-branch
 * kind: wrong-output
 * passes: cmpfuse,mem2reg,guards
 * culprit: guards
 * subject: phasefuzz 0.1.0
 * faults: guards-signedness
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 16531741769378682584 --size 100 --dialect gnu11
 * replay: phasefuzz replay guards-signedness.c
 */
int a;
int main(void) {
  if (0 <= 0xfffffffffffcc2e0UL) goto L;
  while (0) {
    L: ;
    a = 1;
  }
  return a;
}
