/* phasefuzz case, format 1
 * id: tailcall-jump
 * kind: abi
 * passes: licm,tailcall
 * culprit: tailcall
 * subject: phasefuzz 0.1.0
 * faults: tailcall-escaped-local
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: access to 0x3fffff98, which is below sp
 * origin: phasefuzz gen --seed 7338541455729107621 --size 100 --dialect gnu11
 * replay: phasefuzz replay tailcall-escaped-local.c
 */
int a;
struct S { int x; long y; int z; } b;
void f(struct S c) {
  a = c.y;
}
void g(void) {
  while (0);
  f(b);
}
int main(void) {
  g();
  return a;
}
