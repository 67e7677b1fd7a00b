/* phasefuzz case, format 1
 * id: ipra-allocate
 * kind: wrong-output
 * passes: mem2reg,ipra
 * culprit: ipra
 * subject: phasefuzz 0.1.0
 * faults: ipra-recursion
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 2096867522371591852 --size 100 --dialect gnu11
 * replay: phasefuzz replay ipra-recursion.c
 */
int f(int a) {
  if (a <= 0) return 1;
  return 0 * f(0);
}
int main(void) {
  return f(1);
}
