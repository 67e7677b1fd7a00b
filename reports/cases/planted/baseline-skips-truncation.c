/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-skips-truncation
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 11509807281680962928 --size 70 --dialect gnu11
 * replay: phasefuzz replay baseline-skips-truncation.c
 */
int main(void) {
  return (int)14695113084928884736U == 560037888;
}
