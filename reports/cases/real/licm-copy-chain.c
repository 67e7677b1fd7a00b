/* phasefuzz case, format 1
 * id: licm-hoist
 * kind: wrong-output
 * passes: cse,inline,licm
 * culprit: licm
 * subject: phasefuzz 0.1.0
 * std: c11
 * judge: reference
 * expected: exit status 0, output "0"
 * actual: exit status 0, output "1"
 * origin: bench/raytracer.c
 * replay: phasefuzz replay licm-hoist.c
 */
#include <stdio.h>
struct S { double x, y, z; } a;
struct R { struct S w, x5; };
struct S f(struct S b) {
  return (struct S){0 + b.x, 0, 0};
}
int g(struct S c) {
  return c.x;
}
struct S h(struct S d) {
  return (struct S){g(d), 0, 0};
}
struct S f4(struct R e) {
  return f(e.x5);
  return e.x5;
}
int f5(int i) {
  return i;
}
int j;
int main(void) {
  for (int k = 0; k < 1; k++)
    while (j < 1) {
      printf("%d", f5(f4((struct R){a, h(f((struct S){k, 0, 0}))}).x));
      j++;
    }
}
