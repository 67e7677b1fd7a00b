/* phasefuzz case, format 1
 * id: cse-pure-call
 * kind: wrong-output
 * passes: cse
 * culprit: cse
 * subject: phasefuzz 0.1.0
 * faults: cse-reading-call
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 10636184054088425847 --size 100 --dialect gnu11
 * replay: phasefuzz replay cse-reading-call.c
 */
int a = 1;
int f(void) {
  return a;
}
int main(void) {
  f();
  a = 0;
  return f();
}
