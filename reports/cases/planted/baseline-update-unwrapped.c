/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-update-unwrapped
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 15342593466564053402 --size 100 --dialect gnu11
 * replay: phasefuzz replay baseline-update-unwrapped.c
 */
int main(void) {
  short a = 8;
  return (a *= 6138) == -16432;
}
