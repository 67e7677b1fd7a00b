/* phasefuzz case, format 1
 * id: strength-float
 * kind: wrong-output
 * passes: strength
 * culprit: strength
 * subject: phasefuzz 0.1.0
 * faults: strength-inexact
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 17524227573108022519 --size 100 --dialect gnu11
 * replay: phasefuzz replay strength-inexact.c
 */
int main(void) {
  return 145 / 3.0f == 48.333332f;
}
