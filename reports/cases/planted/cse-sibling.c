/* phasefuzz case, format 1
 * id: cse-value
 * kind: wrong-output
 * passes: cse,licm,cse:distance=1000000
 * culprit: cse
 * subject: phasefuzz 0.1.0
 * faults: cse-sibling
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 233
 * origin: phasefuzz gen --seed 15728767121388531620 --size 100 --dialect gnu11
 * replay: phasefuzz replay cse-sibling.c
 */
long a;
int main(void) {
  while (0) a = a * 31;
  return a * 31;
}
