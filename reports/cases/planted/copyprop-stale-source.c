/* phasefuzz case, format 1
 * id: copyprop-read-source
 * kind: wrong-output
 * passes: copyprop
 * culprit: copyprop
 * subject: phasefuzz 0.1.0
 * faults: copyprop-stale-source
 * std: c11
 * judge: reference
 * expected: exit status 0, output "0"
 * actual: exit status 0, output "1073741696"
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay copyprop-stale-source.c
 */
#include <stdarg.h>
#include <stdio.h>
void f(int a, ...) {
  va_list b;
  __builtin_va_start(b, 0);
  printf("%d", __builtin_va_arg(b, int));
}
int main(void) {
  f(0, 0);
}
