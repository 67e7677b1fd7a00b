/* phasefuzz case, format 1
 * id: layout-rotate
 * kind: hang
 * passes: layout:copy=200
 * culprit: layout
 * subject: phasefuzz 0.1.0
 * faults: layout-zero-trip
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: out of fuel
 * origin: phasefuzz gen --seed 13825750470311103398 --size 100 --dialect gnu11
 * replay: phasefuzz replay layout-zero-trip.c
 */
int a;
int main(void) {
  while (a) a--;
}
