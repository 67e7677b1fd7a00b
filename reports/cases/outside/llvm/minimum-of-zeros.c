/* phasefuzz case, format 1
 * id: simplifycfg-wrong-code
 * kind: wrong-output
 * passes: gvn,simplifycfg
 * culprit: simplifycfg
 * subject: llvm Debian LLVM version 19.1.7
 * settings: digest 1a21e78d
 * std: c11
 * judge: reference
 * expected: exit status 1
 * actual: exit status 0
 * origin: phasefuzz gen --seed 4253581709351092954 --size 150 --dialect gnu11
 * replay: phasefuzz replay minimum-of-zeros.c --subject llvm
 * command: clang-19 --target=riscv64-linux-gnu -O1 -Xclang -disable-llvm-passes -fdiscard-value-names -std=gnu11 -march=rv64gc -fno-pie -ffp-contract=off -w -S -emit-llvm ./minimum-of-zeros.c -o ./minimum-of-zeros.0.ll && opt-19 -S '-passes=module(gvn,simplifycfg)' ./minimum-of-zeros.0.ll -o ./minimum-of-zeros.1.ll && llc-19 -O0 ./minimum-of-zeros.1.ll -o ./minimum-of-zeros.2.s && riscv64-linux-gnu-gcc -static ./minimum-of-zeros.2.s -lm -o ./minimum-of-zeros.out && qemu-riscv64 ./minimum-of-zeros.out
 */
long a;
struct S { float x; };
union R { double y; long x; };
void f(struct S b) {
  union R c;
  c.y = b.x * 0 < 0 ? b.x * 0 : 0;
  a = c.x;
}
int main(void) {
  f((struct S){{-1}});
  return a == 0;
}
