/* phasefuzz case, format 1
 * id: sroa-split
 * kind: wrong-output
 * passes: mem2reg,sroa
 * culprit: sroa
 * subject: phasefuzz 0.1.0
 * faults: sroa-signed-piece
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 2867496440431543267 --size 100 --dialect gnu11
 * replay: phasefuzz replay sroa-signed-piece.c
 */
union S { int x; char y; };
int main(void) {
  union S a = {0};
  a.y = -1;
  return a.x == 255;
}
