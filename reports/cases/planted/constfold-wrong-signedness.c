/* phasefuzz case, format 1
 * id: constfold-constant
 * kind: wrong-output
 * passes: mem2reg,constfold
 * culprit: constfold
 * subject: phasefuzz 0.1.0
 * faults: constfold-wrong-signedness
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 2867496440431543267 --size 100 --dialect gnu11
 * replay: phasefuzz replay constfold-wrong-signedness.c
 */
int main(void) {
  return -1 < 0;
}
