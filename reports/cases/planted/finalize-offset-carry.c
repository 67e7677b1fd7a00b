/* phasefuzz case, format 1
 * id: finalize-wrong-code
 * kind: abi
 * passes: mem2reg
 * culprit: finalize
 * subject: phasefuzz 0.1.0
 * faults: finalize-offset-carry
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: access to 0x3fffef10, which is below sp
 * origin: phasefuzz gen --seed 11408090015561836892 --size 150 --dialect gnu11
 * replay: phasefuzz replay finalize-wrong-code.c
 */
#include <stdarg.h>
union S { int x[1]; } a[1], b;
union S f(int c, int d, int e) {
  return b;
}
void g(int i, ...) {
  va_list j;
  int k, m, n, p;
  long q, r;
  __builtin_va_start(j, i);
  k = __builtin_va_arg(j, int);
  q = __builtin_va_arg(j, int);
  q = __builtin_va_arg(j, long);
  m = __builtin_va_arg(j, int);
  i = __builtin_va_arg(j, int);
  n = __builtin_va_arg(j, int);
  r = __builtin_va_arg(j, int);
  p = __builtin_va_arg(j, int);
  r = 0;
  int s[2][3] = {{0, 0, 0}, {0, 0, 0}}, t = a[0].x[0] <= -0 ? 0 : a[0].x[0], u = 0, v = 0 <= 0 ? s[0][0] : s[0][0] + 0;
  union S w = f(s[0U][0], 0, 0), x = f(s[0U & 0][0], 0, 0);
}
int main(void) {
  g(0, 0, 0, 2147483648, 0, 0, 0, 0, 0);
}
