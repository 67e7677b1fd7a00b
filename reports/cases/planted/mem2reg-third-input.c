/* phasefuzz case, format 1
 * id: mem2reg-web
 * kind: trap
 * passes: jumps,mem2reg
 * culprit: mem2reg
 * subject: phasefuzz 0.1.0
 * faults: mem2reg-third-input
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: load from unmapped address 0xa5c396e1b4d287f9
 * origin: phasefuzz gen --seed 17593892030797493257 --size 70 --dialect gnu11
 * replay: phasefuzz replay mem2reg-third-input.c
 */
int a;
int f(void) {
  int *b = 1 ? &a : 0 ? 0 : 0;
  return *b;
}
int main(void) {
  f();
}
