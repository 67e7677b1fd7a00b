/* phasefuzz case, format 1
 * id: baseline-wrong-code
 * kind: wrong-baseline
 * culprit: baseline
 * subject: gcc riscv64-linux-gnu-gcc (Debian 12.2.0-13) 12.2.0
 * settings: digest b69aa907
 * std: c11
 * judge: reference
 * expected: exit status 0, output "0x0p+0"
 * actual: exit status 0, output "-0x0p+0"
 * replay: phasefuzz replay negative-zero.c --subject gcc
 * command: riscv64-linux-gnu-gcc -O0 -std=gnu11 -march=rv64gc -fno-pie -ffp-contract=off -w -S ./negative-zero.c -o ./negative-zero.0.s && riscv64-linux-gnu-gcc -static ./negative-zero.0.s -lm -o ./negative-zero.out && qemu-riscv64 ./negative-zero.out
 */
#include <stdio.h>
int a;
int main(void) {
  printf("%a", 0.0 - a);
}
