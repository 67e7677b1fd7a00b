/* phasefuzz case, format 1
 * id: mem2reg-slot
 * kind: wrong-output
 * passes: sroa,mem2reg
 * culprit: mem2reg
 * subject: phasefuzz 0.1.0
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 255
 * origin: fixed17/11_by_value.c
 * replay: phasefuzz replay mem2reg-slot.c
 */
struct S { short x; float y; };
struct S f(void) {
  return (struct S){0, 1};
}
int main(void) {
  return f().y;
}
