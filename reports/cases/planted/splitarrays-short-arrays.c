/* phasefuzz case, format 1
 * id: splitarrays-split
 * kind: wrong-output
 * passes: cse,splitarrays
 * culprit: splitarrays
 * subject: phasefuzz 0.1.0
 * faults: splitarrays-short-arrays
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 1590802694369457532 --size 100 --dialect gnu11
 * replay: phasefuzz replay splitarrays-short-arrays.c
 */
struct S { long x; int y; };
static struct S a[3] = {{0}, {0, 1}, {0, 1}};
void f(void) {
  int b = a[0].x;
}
int main(void) {
  return a[1].y;
}
