/* phasefuzz case, format 1
 * id: constfold-identity
 * kind: wrong-output
 * passes: constfold
 * culprit: constfold
 * subject: phasefuzz 0.1.0
 * faults: constfold-wrong-operand
 * std: c11
 * judge: reference
 * expected: exit status 255
 * actual: exit status 1
 * origin: phasefuzz gen --seed 10728222837129327986 --size 70 --dialect gnu11
 * replay: phasefuzz replay constfold-wrong-operand.c
 */
int main(void) {
  return -(1 * 1);
}
