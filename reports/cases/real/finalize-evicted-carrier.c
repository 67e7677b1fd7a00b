/* phasefuzz case, format 1
 * id: finalize-wrong-code
 * kind: trap
 * passes: inline,regstack,cse,copyprop
 * culprit: finalize
 * subject: phasefuzz 0.1.0
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: load from unmapped address 0x970e5b87134a1f2c
 * origin: fixed17/02_operators.c
 * replay: phasefuzz replay finalize-wrong-code.c
 */
#include <stdio.h>
int f(int a) {
  return a;
}
int b;
int main(void) {
  b *= 3, b /= 4, b %= 1, b <<= 4, b >>= 0, b |= 0, b &= 0, b;
  int c[3] = {1, 2, 3};
  c[f(2)];
  printf("", 0, 0, 0, 0, 0, 0, 0);
}
