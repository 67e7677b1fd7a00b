/* phasefuzz case, format 1
 * id: schedule-reorder
 * kind: wrong-output
 * passes: schedule
 * culprit: schedule
 * subject: phasefuzz 0.1.0
 * faults: schedule-load-then-store
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 17262089699378688995 --size 100 --dialect gnu11
 * replay: phasefuzz replay schedule-load-then-store.c
 */
#include <stdarg.h>
int a;
void f(int b, ...) {
  va_list c;
  double d;
  __builtin_va_start(c, 0);
  __builtin_va_arg(c, int);
  d = __builtin_va_arg(c, double);
  b = __builtin_va_arg(c, int);
  a = d;
}
int main(void) {
  f(0, 0, 1.0, 0);
  return a;
}
