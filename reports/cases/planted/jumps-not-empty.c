/* phasefuzz case, format 1
 * id: jumps-chain
 * kind: wrong-output
 * passes: mem2reg,jumps
 * culprit: jumps
 * subject: phasefuzz 0.1.0
 * faults: jumps-not-empty
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 249
 * origin: phasefuzz gen --seed 15342593466564053402 --size 100 --dialect gnu11
 * replay: phasefuzz replay jumps-not-empty.c
 */
int main(void) {
  int a = 0;
  return 0 ? 0 : a;
}
