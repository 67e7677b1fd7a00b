/* phasefuzz case, format 1
 * id: unroll-partly
 * kind: wrong-output
 * passes: cmpfuse,layout,mem2reg,globalcopy,dce,unroll
 * culprit: unroll
 * subject: phasefuzz 0.1.0
 * faults: unroll-remainder
 * std: c11
 * judge: reference
 * expected: exit status 6
 * actual: exit status 8
 * origin: phasefuzz gen --seed 3010012078434515440 --size 100 --dialect gnu11
 * replay: phasefuzz replay unroll-remainder.c
 */
int a;
int main(void) {
  for (int b = 0; b < 6; b += 1) a = a + 1;
  return a;
}
