/* phasefuzz case, format 1
 * id: dce-dead
 * kind: wrong-output
 * passes: dce
 * culprit: dce
 * subject: phasefuzz 0.1.0
 * faults: dce-stores
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 249
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay dce-stores.c
 */
int main(void) {
  int a = 0;
  return a;
}
