/* phasefuzz case, format 1
 * id: baseline-abi
 * kind: abi
 * culprit: baseline
 * subject: gcc riscv64-linux-gnu-gcc (Debian 12.2.0-13) 12.2.0
 * settings: digest b69aa907
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: access to 0x3fffffa8, which is below sp
 * origin: phasefuzz gen --seed 4611284079948286061 --size 150 --dialect gnu11
 * replay: phasefuzz replay save-below-sp.c --subject gcc
 * command: riscv64-linux-gnu-gcc -O0 -std=gnu11 -march=rv64gc -fno-pie -ffp-contract=off -w -S ./save-below-sp.c -o ./save-below-sp.0.s && riscv64-linux-gnu-gcc -static ./save-below-sp.0.s -lm -o ./save-below-sp.out && qemu-riscv64 ./save-below-sp.out
 */
struct S { int x[514]; };
void f(double a, ...) {}
float b;
int main(void) {
  struct S c, d;
  f(b, d, b, b);
}
