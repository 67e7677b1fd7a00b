/* phasefuzz case, format 1
 * id: isel-immediate
 * kind: invalid-code
 * passes: isel
 * culprit: isel
 * subject: phasefuzz 0.1.0
 * faults: isel-invalid-mask
 * std: c11
 * judge: reference
 * expected: the program compiles
 * actual: invalid IR in `f`, block0, instruction 2: an immediate is out of range
 * origin: phasefuzz gen --seed 2692678386136541029 --size 70 --dialect gnu11
 * replay: phasefuzz replay isel-invalid-mask.c
 */
void f(void) {
  0 & 4097;
}
int main(void) {}
