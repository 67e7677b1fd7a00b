/* phasefuzz case, format 1
 * id: heap2stack-to-frame
 * kind: wrong-output
 * passes: mem2reg,heap2stack
 * culprit: heap2stack
 * subject: phasefuzz 0.1.0
 * faults: heap2stack-not-zeroed
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 249
 * origin: phasefuzz gen --seed 14148174380117019615 --size 100 --dialect gnu11
 * replay: phasefuzz replay heap2stack-not-zeroed.c
 */
#include <stdlib.h>
int main(void) {
  return *(int *)calloc(1, 8);
}
