/* phasefuzz case, format 1
 * id: isel-immediate
 * kind: trap
 * passes: isel
 * culprit: isel
 * subject: phasefuzz 0.1.0
 * faults: isel-immediate-range
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: store to unmapped address 0x40000048
 * origin: phasefuzz gen --seed 4678170435044338961 --size 70 --dialect gnu11
 * replay: phasefuzz replay isel-immediate-range.c
 */
struct S {
  long x[255];
  int y;
};
int main(void) {
  struct S a = {0};
}
