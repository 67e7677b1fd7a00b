/* phasefuzz case, format 1
 * id: schedule-reorder
 * kind: trap
 * passes: schedule
 * culprit: schedule
 * subject: phasefuzz 0.1.0
 * faults: schedule-load-then-store
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: store to unmapped address 0x0
 * origin: phasefuzz gen --seed 11408090015561836892 --size 150 --dialect gnu11
 * replay: phasefuzz replay schedule-reorder.c
 */
union S { int x; };
int a;
int f(void) {
  union S b;
  b = b;
  return 0 >= a >> 0;
}
int main(void) {
  f();
}
