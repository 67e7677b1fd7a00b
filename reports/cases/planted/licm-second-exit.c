/* phasefuzz case, format 1
 * id: licm-promote
 * kind: wrong-output
 * passes: layout:copy=200,licm
 * culprit: licm
 * subject: phasefuzz 0.1.0
 * faults: licm-second-exit
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 11771060329332001520 --size 100 --dialect gnu11
 * replay: phasefuzz replay licm-second-exit.c
 */
int a;
int main(void) {
  while (a < 1) {
    a = 0;
    if (0) break;
    a++;
  }
  return a;
}
