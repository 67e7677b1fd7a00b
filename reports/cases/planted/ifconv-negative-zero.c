/* phasefuzz case, format 1
 * id: ifconv-float-sign
 * kind: wrong-output
 * passes: mem2reg,globalcopy,dce,ifconv
 * culprit: ifconv
 * subject: phasefuzz 0.1.0
 * faults: ifconv-negative-zero
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: exit status 1
 * origin: phasefuzz gen --seed 526707048465321113 --size 100 --dialect gnu11
 * replay: phasefuzz replay ifconv-negative-zero.c
 */
union S { double x; long y; };
int main(void) {
  double a = -0.0;
  union S b;
  b.x = a >= 0 ? a : -a;
  return b.y == 0;
}
