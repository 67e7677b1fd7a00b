/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: cc.tcc tcc version 0.9.27 (x86_64 Linux)
 * settings: cc = tcc {in} -o {out} -lm; run = {out}; digest 6fa0cb02
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: out of fuel
 * origin: phasefuzz gen --seed 16242476821597401190 --size 150 --dialect gnu11 --without gnu
 * replay: phasefuzz replay unused-struct-result.c --cc 'tcc {in} -o {out} -lm' --run '{out}'
 * command: tcc ./unused-struct-result.c -o ./unused-struct-result.0.s -lm && ./unused-struct-result.0.s
 */
struct S { int x; int y; int z; } a;
struct S f(void) {
  return a;
}
int main(void) {
  int b = 0;
  while (b < 2) {
    f();
    b += 1;
  }
}
