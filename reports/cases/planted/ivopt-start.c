/* phasefuzz case, format 1
 * id: ivopt-step
 * kind: trap
 * passes: storefwd,licm,cse:distance=1000000,ivopt
 * culprit: ivopt
 * subject: phasefuzz 0.1.0
 * faults: ivopt-start
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: load from unmapped address 0x0
 * origin: phasefuzz gen --seed 15728767121388531620 --size 100 --dialect gnu11
 * replay: phasefuzz replay ivopt-start.c
 */
long a = 1, *b = &a, c[1][2];
int main(void) {
  for (int d = 1; d; --d) c[d - 1][1] = 0;
  *b;
}
