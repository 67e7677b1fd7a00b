/* phasefuzz case, format 1
 * id: licm-hoist-load
 * kind: wrong-output
 * passes: licm
 * culprit: licm
 * subject: phasefuzz 0.1.0
 * faults: licm-calls
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 2096867522371591852 --size 100 --dialect gnu11
 * replay: phasefuzz replay licm-calls.c
 */
int a, b;
void f(void) {
  b = 1;
}
int c;
int main(void) {
  while (c < 2) {
    a = b;
    f();
    c++;
  }
  return a;
}
