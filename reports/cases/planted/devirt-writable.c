/* phasefuzz case, format 1
 * id: devirt-table
 * kind: wrong-output
 * passes: mem2reg,devirt
 * culprit: devirt
 * subject: phasefuzz 0.1.0
 * faults: devirt-writable
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 14276393749956765889 --size 100 --dialect gnu11
 * replay: phasefuzz replay devirt-writable.c
 */
unsigned f(float, float), (*a)(float, float) = f;
unsigned g(float b, float c) {
  return 0;
}
unsigned f(float d, float e) {
  return e;
}
int main(void) {
  a = g;
  return a(0, 1);
}
