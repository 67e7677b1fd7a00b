/* phasefuzz case, format 1
 * id: inline-small
 * kind: wrong-output
 * passes: cse:distance=1000000,inline:size=2000
 * culprit: inline
 * subject: phasefuzz 0.1.0
 * faults: inline-saved-registers
 * std: c11
 * judge: reference
 * expected: exit status 227
 * actual: exit status 0
 * origin: phasefuzz gen --seed 13815402136732497925 --size 70 --dialect gnu11
 * replay: phasefuzz replay inline-saved-registers.c
 */
void f(int a) {
  int b = a;
  b = (((1 + a) * 0 + 0) * 31 + b) * 31 + 0;
}
int main(void) {
  int c = -29;
  f(0);
  return -29;
}
