/* phasefuzz case, format 1
 * id: regalloc-promote
 * kind: trap
 * passes: cse:distance=1000000,regalloc:all
 * culprit: regalloc
 * subject: phasefuzz 0.1.0
 * faults: regalloc-reuse
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: load from unmapped address 0x0
 * origin: phasefuzz gen --seed 17593892030797493257 --size 70 --dialect gnu11
 * replay: phasefuzz replay regalloc-reuse.c
 */
volatile int a;
void f(void) {}
int main(void) {
  int b = a - 0, c = a;
  f();
}
