/* phasefuzz case, format 1
 * id: idioms-strlen
 * kind: wrong-output
 * passes: licm,cse,layout,storefwd,idioms
 * culprit: idioms
 * subject: phasefuzz 0.1.0
 * faults: idioms-stride
 * std: c11
 * judge: reference
 * expected: exit status 4
 * actual: exit status 6
 * origin: phasefuzz gen --seed 12490027606401549314 --size 100 --dialect gnu11
 * replay: phasefuzz replay idioms-stride.c
 */
#include <stdlib.h>
int a;
int main(void) {
  L: {
    char b[8] = {1, 0, 1, 1}, *c = b;
    while (*c) c = c + 2;
    a = c - b;
  }
  if (0) goto L;
  calloc(0, 0);
  return a;
}
