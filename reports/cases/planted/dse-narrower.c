/* phasefuzz case, format 1
 * id: dse-overwritten
 * kind: wrong-output
 * passes: cse,dse
 * culprit: dse
 * subject: phasefuzz 0.1.0
 * faults: dse-narrower
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 2867496440431543267 --size 100 --dialect gnu11
 * replay: phasefuzz replay dse-narrower.c
 */
union S { int x; char y; };
int main(void) {
  union S a = {0};
  a.y = 0;
  return a.x == 0;
}
