/* phasefuzz case, format 1
 * id: O2-wrong-code
 * kind: wrong-output
 * passes: -O2
 * culprit: -O2
 * subject: gcc riscv64-linux-gnu-gcc (Debian 12.2.0-13) 12.2.0
 * settings: digest b69aa907
 * std: c11
 * judge: reference
 * expected: exit status 204
 * actual: exit status 255
 * origin: phasefuzz gen --seed 2705
 * replay: phasefuzz replay wrapping-product.c --subject gcc
 * command: riscv64-linux-gnu-gcc -O0 -O2 -std=gnu11 -march=rv64gc -fno-pie -ffp-contract=off -w -S ./wrapping-product.c -o ./wrapping-product.0.s && riscv64-linux-gnu-gcc -static ./wrapping-product.0.s -lm -o ./wrapping-product.out && qemu-riscv64 ./wrapping-product.out
 */
int a;
long f(int b, int *c) {
  if (b <= 0) return 8364494820786495462 - *c;
  return 2UL * f(0, c);
}
int main(void) {
  return f(1, &a);
}
