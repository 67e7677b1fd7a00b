/* phasefuzz case, format 1
 * id: regstack-in-register
 * kind: wrong-output
 * passes: regstack
 * culprit: regstack
 * subject: phasefuzz 0.1.0
 * faults: regstack-across-calls
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 176
 * origin: phasefuzz gen --seed 10728222837129327986 --size 70 --dialect gnu11
 * replay: phasefuzz replay regstack-across-calls.c
 */
int f(void) {
  int a;
  return a = 0;
}
int main(void) {
  return 0 + f();
}
