/* phasefuzz case, format 1
 * id: coalesce-compute-in-place
 * kind: wrong-output
 * passes: mem2reg,schedule,coalesce
 * culprit: coalesce
 * subject: phasefuzz 0.1.0
 * faults: coalesce-read-between
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 16531741769378682584 --size 100 --dialect gnu11
 * replay: phasefuzz replay coalesce-read-between.c
 */
int f(int a) {
  return 0;
}
int main(void) {
  int b = f(0);
  f(1);
  return b;
}
