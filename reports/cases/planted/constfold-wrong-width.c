/* phasefuzz case, format 1
 * id: constfold-constant
 * kind: wrong-output
 * passes: constfold
 * culprit: constfold
 * subject: phasefuzz 0.1.0
 * faults: constfold-wrong-width
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 3952319808120942170 --size 70 --dialect gnu11
 * replay: phasefuzz replay constfold-wrong-width.c
 */
int main(void) {
  return (int)5813605743 == 1518638447;
}
