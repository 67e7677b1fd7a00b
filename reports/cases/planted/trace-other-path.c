/* phasefuzz case, format 1
 * id: trace-speculate
 * kind: wrong-output
 * passes: mem2reg,color,trace
 * culprit: trace
 * subject: phasefuzz 0.1.0
 * faults: trace-other-path
 * std: c11
 * judge: reference
 * expected: exit status 0, output "1"
 * actual: exit status 0, output "0"
 * origin: phasefuzz gen --seed 16531741769378682584 --size 100 --dialect gnu11
 * replay: phasefuzz replay trace-other-path.c
 */
#include <stdio.h>
int main(void) {
  for (int a = 0; a < 1; a = 1) {
    if (0) a = 0;
    printf("%d", a < 1);
  }
}
