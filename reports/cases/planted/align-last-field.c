/* phasefuzz case, format 1
 * id: align-pad
 * kind: wrong-output
 * passes: mem2reg,align
 * culprit: align
 * subject: phasefuzz 0.1.0
 * faults: align-last-field
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 2515437718905148280 --size 100 --dialect gnu11
 * replay: phasefuzz replay align-last-field.c
 */
struct S {
  int x;
  int y;
  int z;
  long w;
};
int main(void) {
  struct S a[2] = {0, 0, 0, 1};
  return a[0].x;
}
