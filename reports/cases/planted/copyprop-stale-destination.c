/* phasefuzz case, format 1
 * id: copyprop-read-source
 * kind: trap
 * passes: cse,copyprop
 * culprit: copyprop
 * subject: phasefuzz 0.1.0
 * faults: copyprop-stale-destination
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: load from unmapped address 0x0
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay copyprop-stale-destination.c
 */
int a;
void f(int b, ...) {}
int main(void) {
  int c = 0;
  f(c, a);
}
