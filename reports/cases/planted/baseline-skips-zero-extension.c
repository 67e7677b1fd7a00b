/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-skips-zero-extension
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay baseline-skips-zero-extension.c
 */
int main(void) {
  return 18446744008154412530U + 4131244621U == 18446744012285657151U;
}
