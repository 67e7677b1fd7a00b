/* phasefuzz case, format 1
 * id: storefwd-forward
 * kind: wrong-output
 * passes: isel,storefwd
 * culprit: storefwd
 * subject: phasefuzz 0.1.0
 * faults: storefwd-no-narrowing
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 3221585853829965355 --size 70 --dialect gnu11
 * replay: phasefuzz replay storefwd-no-narrowing.c
 */
int main(void) {
  short a = 2391646575;
  return a + 0xe9cf92 == 15298817;
}
