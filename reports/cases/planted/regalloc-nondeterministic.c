/* phasefuzz case, format 1
 * id: regalloc-nondeterministic
 * kind: nondeterministic
 * passes: regalloc:all
 * culprit: regalloc
 * subject: phasefuzz 0.1.0
 * faults: regalloc-nondeterministic
 * std: c11
 * judge: reference
 * expected: the pass gives one result for one input
 * actual: it gave two
 * origin: phasefuzz gen --seed 14766524968177662360 --size 100 --dialect gnu11
 * replay: phasefuzz replay regalloc-nondeterministic.c
 */
void f(int a, int *b) {}
int main(void) {}
