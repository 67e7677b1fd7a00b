/* phasefuzz case, format 1
 * id: copyprop-read-source
 * kind: wrong-output
 * passes: copyprop
 * culprit: copyprop
 * subject: phasefuzz 0.1.0
 * faults: copyprop-stale-source
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 96
 * origin: phasefuzz gen --seed 11408090015561836892 --size 150 --dialect gnu11
 * replay: phasefuzz replay copyprop-read-source.c
 */
#include <stdarg.h>
int a;
void f(int b, ...) {
  va_list c;
  __builtin_va_start(c, b);
  __builtin_va_arg(c, int);
  __builtin_va_arg(c, int);
  __builtin_va_arg(c, long);
  a = __builtin_va_arg(c, int);
}
int main(void) {
  f(0, 0, 0, 2147483648, 1);
  return a;
}
