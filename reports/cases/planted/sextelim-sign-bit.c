/* phasefuzz case, format 1
 * id: sextelim-in-range
 * kind: wrong-output
 * passes: cse,sextelim
 * culprit: sextelim
 * subject: phasefuzz 0.1.0
 * faults: sextelim-sign-bit
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 14148174380117019615 --size 100 --dialect gnu11
 * replay: phasefuzz replay sextelim-sign-bit.c
 */
enum { A = -1 };
struct S { int x; } a = {A};
void f(struct S b) {}
int main(void) {
  f(a);
  return a.x == -1;
}
