/* phasefuzz case, format 1
 * id: logic-thread
 * kind: wrong-output
 * passes: logic
 * culprit: logic
 * subject: phasefuzz 0.1.0
 * faults: logic-stale-test
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 16531741769378682584 --size 100 --dialect gnu11
 * replay: phasefuzz replay logic-stale-test.c
 */
int a;
int main(void) {
  while (1) return a && 1;
}
