/* phasefuzz case, format 1
 * id: fno-omit-frame-pointer-abi
 * kind: abi
 * passes: -Os,-fno-omit-frame-pointer
 * culprit: -fno-omit-frame-pointer
 * subject: gcc riscv64-linux-gnu-gcc (Debian 12.2.0-13) 12.2.0
 * settings: digest b69aa907
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: access to 0x3fffefa8, which is below sp
 * origin: phasefuzz gen --seed 9155023323801031158 --size 150 --dialect gnu11
 * replay: phasefuzz replay spill-below-sp.c --subject gcc
 * command: riscv64-linux-gnu-gcc -O0 -Os -fno-omit-frame-pointer -std=gnu11 -march=rv64gc -fno-pie -ffp-contract=off -w -S ./spill-below-sp.c -o ./spill-below-sp.0.s && riscv64-linux-gnu-gcc -static ./spill-below-sp.0.s -lm -o ./spill-below-sp.out && qemu-riscv64 ./spill-below-sp.out
 */
struct S { int x[1022]; } a;
struct S f(void) {
  return a;
}
int main(void) {
  a = f();
}
