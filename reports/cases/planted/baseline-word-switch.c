/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: phasefuzz 0.1.0
 * faults: baseline-word-switch
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 2771474490825948423 --size 100 --dialect gnu11
 * replay: phasefuzz replay baseline-word-switch.c
 */
int a;
int main(void) {
  switch (4294967296)
    case 0: a = 1;
  return a;
}
