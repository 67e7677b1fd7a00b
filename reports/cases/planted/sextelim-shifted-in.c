/* phasefuzz case, format 1
 * id: sextelim-unread
 * kind: wrong-output
 * passes: isel,mem2reg,sextelim
 * culprit: sextelim
 * subject: phasefuzz 0.1.0
 * faults: sextelim-shifted-in
 * std: c11
 * judge: reference
 * expected: exit status 255
 * actual: exit status 0
 * origin: phasefuzz gen --seed 15514171058426232378 --size 100 --dialect gnu11
 * replay: phasefuzz replay sextelim-shifted-in.c
 */
int main(void) {
  return (char)((short)32768 >> 30);
}
