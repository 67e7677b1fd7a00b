/* phasefuzz case, format 1
 * id: regalloc-promote
 * kind: hang
 * passes: regalloc
 * culprit: regalloc
 * subject: phasefuzz 0.1.0
 * faults: regalloc-no-wrap
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: out of fuel
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay regalloc-no-wrap.c
 */
int main(void) {
  char a = 1;
  while (a) a++;
}
