/* phasefuzz case, format 1
 * id: O1-wrong-code
 * kind: wrong-output
 * passes: -O1
 * culprit: -O1
 * subject: clang Debian clang version 19.1.7 (3~deb12u1)
 * settings: digest 3157b85e
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 4253581709351092954 --size 150 --dialect gnu11
 * replay: phasefuzz replay minimum-of-zeros.c --subject clang
 * command: clang-19 --target=riscv64-linux-gnu -O0 -O1 -std=gnu11 -march=rv64gc -fno-pie -ffp-contract=off -fno-addrsig -w -S ./minimum-of-zeros.c -o ./minimum-of-zeros.0.s && riscv64-linux-gnu-gcc -static ./minimum-of-zeros.0.s -lm -o ./minimum-of-zeros.out && qemu-riscv64 ./minimum-of-zeros.out
 */
struct S { float x[2]; };
union R { double y; long x; };
long f(double a) {
  union R b;
  b.y = a;
  return b.x;
}
int c;
int main(void) {
  struct S d = (struct S){{-1}};
  return f(d.x[c] * 0 < 0 ? d.x[c] * 0 : 0) == 0;
}
