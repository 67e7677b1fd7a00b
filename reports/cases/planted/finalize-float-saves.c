/* phasefuzz case, format 1
 * id: finalize-wrong-code
 * kind: abi
 * passes: cse
 * culprit: finalize
 * subject: phasefuzz 0.1.0
 * faults: finalize-float-saves
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: fs0 was 0xa5c396e1b4d287d1 at the call and is 0x0 at the return
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay finalize-float-saves.c
 */
void f(void) {}
int main(void) {
  int a = 0 + 0.0;
  f();
}
