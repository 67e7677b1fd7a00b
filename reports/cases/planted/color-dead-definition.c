/* phasefuzz case, format 1
 * id: color-allocate
 * kind: wrong-output
 * passes: cse,color
 * culprit: color
 * subject: phasefuzz 0.1.0
 * faults: color-dead-definition
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 80
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay color-dead-definition.c
 */
struct __attribute__((packed)) S { int x; };
int f(void) {
  return 0;
}
struct S a;
int main(void) {
  int b = a.x ? a.x : 0;
  b = f();
  return b;
}
