/* phasefuzz case, format 1
 * id: globals-constant
 * kind: trap
 * passes: globals
 * culprit: globals
 * subject: phasefuzz 0.1.0
 * faults: globals-indexed-stores
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: store to read-only address 0x10000000
 * origin: phasefuzz gen --seed 2692678386136541029 --size 70 --dialect gnu11
 * replay: phasefuzz replay globals-indexed-stores.c
 */
static int a;
int main(void) {
  a = 0;
}
