/* phasefuzz case, format 1
 * id: argpromote-fields
 * kind: wrong-output
 * passes: mem2reg,argpromote
 * culprit: argpromote
 * subject: phasefuzz 0.1.0
 * faults: argpromote-store-before
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 763902326788127322 --size 100 --dialect gnu11
 * replay: phasefuzz replay argpromote-store-before.c
 */
int a;
static int f(int *b) {
  a = 1;
  return *b;
}
int main(void) {
  int c = f(&a);
  f(&c);
  return c;
}
