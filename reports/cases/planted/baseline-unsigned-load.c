/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-unsigned-load
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 10410082424616409811 --size 70 --dialect gnu11
 * replay: phasefuzz replay baseline-unsigned-load.c
 */
int main(void) {
  unsigned a = -1;
  return 2147483648U <= a;
}
