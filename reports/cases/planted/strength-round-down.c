/* phasefuzz case, format 1
 * id: strength-divide-by-shift
 * kind: wrong-output
 * passes: strength
 * culprit: strength
 * subject: phasefuzz 0.1.0
 * faults: strength-round-down
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 255
 * origin: phasefuzz gen --seed 16928597159652904767 --size 100 --dialect gnu11
 * replay: phasefuzz replay strength-round-down.c
 */
int main(void) {
  int a = -1;
  return a /= 2;
}
