/* phasefuzz case, format 1
 * id: isel-immediate
 * kind: wrong-output
 * passes: isel
 * culprit: isel
 * subject: phasefuzz 0.1.0
 * faults: isel-swapped-compare
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 13815402136732497925 --size 70 --dialect gnu11
 * replay: phasefuzz replay isel-swapped-compare.c
 */
int main(void) {
  return 1 <= 0;
}
