/* phasefuzz case, format 1
 * id: regstack-hang
 * kind: hang
 * passes: regstack
 * culprit: regstack
 * subject: phasefuzz 0.1.0
 * faults: regstack-endless
 * std: c11
 * judge: reference
 * expected: the program compiles
 * actual: the pass does not end
 * origin: phasefuzz gen --seed 10728222837129327986 --size 70 --dialect gnu11
 * replay: phasefuzz replay regstack-endless.c
 */
int f(void) {
  return 0;
}
int main(void) {
  return 0 + f();
}
