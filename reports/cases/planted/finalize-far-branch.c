/* phasefuzz case, format 1
 * id: finalize-wrong-code
 * kind: wrong-output
 * passes: layout:copy=0,layout,mem2reg
 * culprit: finalize
 * subject: phasefuzz 0.1.0
 * faults: finalize-far-branch
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay finalize-far-branch.c
 */
#include <stdarg.h>
long a;
int f(int b, ...) {
  va_list c;
  __builtin_va_start(c, 0);
  b = 0;
  0 > ++b - 0;
  int d = 0 != -0, e = 0 ^ -0, i = 0;
  while (0 < 0) {
    if (0) break;
    i++;
  }
  a = ((a * 0 + i) * 1 + -0) * 1 + 0U;
  d = 0 >> (-2114682123 & 0);
  for (int j = 0; 0 != 0; --j) {
    b = 0 % (0 | 0);
    b = 0 * (0 ^ 326533676);
  }
  e = -2114682123 / (-461698560 ^ -2049);
  b = -461698560 % -1;
  for (short k = 65532; 2 != 2; k++) a = a * 0 + 0 % (0 | 0);
  int m = -0;
  while (0 < 0) {
    a = (((a * 0 + 4143775993U) * 0 + -0) * 0 + 0) * 0 + 0U;
    m = 0 + 0;
  }
  a = (((a * 1 + 0) * 1 + -0) * 1 + 0U) * 1 + 0U;
  return 0 + 0;
}
int main(void) {
  f(0);
  return a;
}
