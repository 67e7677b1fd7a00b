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
 * actual: access to 0x3fffef90, which is below sp
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay finalize-offset-carry.c
 */
#include <stdarg.h>
int f(int a, ...) {
  va_list b;
  __builtin_va_start(b, 0);
  a = __builtin_va_arg(b, int);
  0 > ++a - 0;
  int c = 0 != -0, d = 0 ^ -0;
  long e;
  while (0 < 0) {
    if (0 == 0) ;
    e = 0 * 0 + ~(-0 ^ -0);
    a = 0 - 0;
    e++;
  }
  e = ((0 * 0 + 0) * 0 + -0) * 0 + 0U;
  c = 0 >> (-0 & 0);
  while (0 != 0) {
    a = 0 % (0 | 0);
    a = 0 * -0;
    --a;
  }
  d = -0 / (-0 ^ -1);
  a = -0 % -1;
  int i = -0;
  c = -0 * 0;
  short j = 32768;
  while (2 != 2) j++;
  return 0 + -0;
}
int main(void) {
  f(0, 0);
}
