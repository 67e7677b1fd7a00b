/* phasefuzz case, format 1
 * id: builtins-memcpy
 * kind: wrong-output
 * passes: cse,builtins
 * culprit: builtins
 * subject: phasefuzz 0.1.0
 * faults: builtins-odd-tail
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 362574203109366779 --size 100 --dialect gnu11
 * replay: phasefuzz replay builtins-odd-tail.c
 */
#include <string.h>
int a = 1, b;
int main(void) {
  memcpy(&a, &b, 1);
  return a;
}
