/* phasefuzz case, format 1
 * id: finalize-wrong-code
 * kind: wrong-output
 * passes: mem2reg
 * culprit: finalize
 * subject: phasefuzz 0.1.0
 * faults: finalize-far-branch
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 255
 * origin: phasefuzz gen --seed 11408090015561836892 --size 150 --dialect gnu11
 * replay: phasefuzz replay finalize-wrong-code.c
 */
#include <stdarg.h>
int a;
union S { long x; int y[1]; } b;
short c[0][0];
long d[0][0];
union S f(int e, int i, int j) {
  return b;
}
void g(int k, ...) {
  va_list m;
  int n, p, q, r, s, t;
  long u, v;
  __builtin_va_start(m, k);
  n = __builtin_va_arg(m, int);
  u = __builtin_va_arg(m, int);
  u = __builtin_va_arg(m, long);
  p = __builtin_va_arg(m, int);
  k = __builtin_va_arg(m, int);
  q = __builtin_va_arg(m, int);
  r = __builtin_va_arg(m, int);
  s = __builtin_va_arg(m, int);
  v = __builtin_va_arg(m, long);
  t = 0;
  union S w[3] = {{0}, {-0}, {-0}}, x = {0};
  int y[2][3] = {{0, -0, 0}, {0, 0, 0}}, z = w[0].y[0] <= -0 ? 0 : w[0].y[0], a22 = 0;
  if (0 != 0) {
    a = a * 0 + (c[0][0] = 0U + -0x2e848b0cac8098b0L);
    (&c[0][0])[0] = d[0][0] / 0;
    a = a * 0 + c[0][0];
    if (0 <= (d[0][0] ^ 0)) {
      union S a23 = f(d[0][0 & 0], w[0].x, 0);
      a = (((a * 0 + 0) * 0 + 0U) * 0 + 0L) * 0 + 2147483647;
    }
  }
}
int main(void) {
  g(0, 0, 0, 2147483648, 0, 0, 0, 0, 0, 0L);
  return a;
}
