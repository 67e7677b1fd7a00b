/* phasefuzz case, format 1
 * id: ivopt-replace-test
 * kind: wrong-output
 * passes: cmpfuse,regalloc,regstack,licm,layout:copy=200,ivopt
 * culprit: ivopt
 * subject: phasefuzz 0.1.0
 * faults: ivopt-downward
 * std: c11
 * judge: reference
 * expected: exit status 254
 * actual: exit status 255
 * origin: phasefuzz gen --seed 7496192517174279261 --size 100 --dialect gnu11
 * replay: phasefuzz replay ivopt-downward.c
 */
int a[2], b;
int main(void) {
  for (int c = 0; c < 2; c++) {
    a[1 - c];
    b = b + -1;
  }
  return b;
}
