/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-bit-field-result
 * std: c11
 * judge: reference
 * expected: exit status 255
 * actual: exit status 1
 * origin: phasefuzz gen --seed 9428516280985395620 --size 100 --dialect gnu11
 * replay: phasefuzz replay baseline-bit-field-result.c
 */
struct S { int x : 1; } a;
int main(void) {
  return a.x = 1;
}
