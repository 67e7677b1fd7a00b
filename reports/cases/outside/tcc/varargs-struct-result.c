/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: cc.tcc tcc version 0.9.27 (x86_64 Linux)
 * settings: cc = tcc {in} -o {out} -lm; run = {out}; digest 6fa0cb02
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 10438406019560140718 --size 40 --dialect gnu11 --without gnu
 * replay: phasefuzz replay varargs-struct-result.c --cc 'tcc {in} -o {out} -lm' --run '{out}'
 * command: tcc ./varargs-struct-result.c -o ./varargs-struct-result.0.s -lm && ./varargs-struct-result.0.s
 */
#include <stdarg.h>
int a;
struct S { int x; double y; int z; } b;
struct S f(int c, ...) {
  va_list d;
  va_start(d, c);
  va_arg(d, double);
  a = va_arg(d, int);
  return b;
}
int main(void) {
  f(0, 0.0, 1);
  return a;
}
