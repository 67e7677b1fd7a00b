/* phasefuzz case, format 1
 * id: storefwd-forward
 * kind: wrong-output
 * passes: mem2reg,storefwd
 * culprit: storefwd
 * subject: phasefuzz 0.1.0
 * faults: storefwd-partial-overwrite
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 3952319808120942170 --size 70 --dialect gnu11
 * replay: phasefuzz replay storefwd-partial-overwrite.c
 */
int main(void) {
  int a = 1;
  ((char *)&a)[0] = 0;
  return a;
}
