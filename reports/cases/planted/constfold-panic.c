/* phasefuzz case, format 1
 * id: constfold-crash-b8db
 * kind: crash
 * passes: constfold
 * culprit: constfold
 * subject: phasefuzz 0.1.0
 * faults: constfold-panic
 * std: c11
 * judge: reference
 * expected: the program compiles
 * actual: the pass panicked: attempt to shift left with overflow
 * origin: phasefuzz gen --seed 1424196680925763178 --size 70 --dialect gnu11
 * replay: phasefuzz replay constfold-panic.c
 */
void f(void) {
  (long)0 + (unsigned)0;
}
int main(void) {}
