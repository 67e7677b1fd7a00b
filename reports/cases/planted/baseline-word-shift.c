/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-word-shift
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 10410082424616409811 --size 70 --dialect gnu11
 * replay: phasefuzz replay baseline-word-shift.c
 */
int main(void) {
  return ((long)4294967167U << 10 & -0x5fbf55df2bee0466L) == 2340020156416;
}
