/* phasefuzz case, format 1
 * id: isel-offset
 * kind: wrong-output
 * passes: cse,isel
 * culprit: isel
 * subject: phasefuzz 0.1.0
 * faults: isel-read-later
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 3221585853829965355 --size 70 --dialect gnu11
 * replay: phasefuzz replay isel-read-later.c
 */
struct S {
  int x;
  int y;
  long z;
};
int main(void) {
  struct S a = {1}, *b = &a;
  int c = b->y;
  *b = *b;
  return b->y;
}
