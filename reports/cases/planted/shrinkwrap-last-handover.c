/* phasefuzz case, format 1
 * id: shrinkwrap-shrink
 * kind: wrong-output
 * passes: inline:size=2000,cse:distance=1000000,dce,mem2reg,color,shrinkwrap
 * culprit: shrinkwrap
 * subject: phasefuzz 0.1.0
 * faults: shrinkwrap-last-handover
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 240
 * origin: phasefuzz gen --seed 7496192517174279261 --size 100 --dialect gnu11
 * replay: phasefuzz replay shrinkwrap-last-handover.c
 */
int f(int);
int g(int a) {
  if (a <= 0) return 0;
  return 0 + f(0);
}
int f(int b) {
  return b + g(0);
}
int main(void) {
  return g(1);
}
