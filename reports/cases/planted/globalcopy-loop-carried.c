/* phasefuzz case, format 1
 * id: globalcopy-read-source
 * kind: wrong-output
 * passes: mem2reg,ipra,globalcopy
 * culprit: globalcopy
 * subject: phasefuzz 0.1.0
 * faults: globalcopy-loop-carried
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 255
 * origin: phasefuzz gen --seed 9073562310347398340 --size 100 --dialect gnu11
 * replay: phasefuzz replay globalcopy-loop-carried.c
 */
double f(void) {
  return 0;
}
int a;
int g(float b) {
  for (; a < 1; a++) f();
  return b;
}
int main(void) {
  return g(0);
}
