// A register machine's dispatch loop, running a program that counts primes by trial division.
#include <stdint.h>
#include <stdio.h>

enum opcode { SET, MOVE, ADD, ADD_CONSTANT, MULTIPLY, REMAINDER, JUMP, IF_ZERO, IF_LESS, HALT };

struct instruction {
    uint8_t opcode, a, b;
    int8_t c;
};

struct machine {
    long registers[8];
    long steps;
};

enum { LIMIT, CANDIDATE, DIVISOR, SCRATCH, COUNT, SUM };

static const struct instruction count_primes[] = {
    {SET, CANDIDATE, 0, 2},
    {SET, DIVISOR, 0, 2}, // 1: the next candidate
    {MULTIPLY, SCRATCH, DIVISOR, DIVISOR},
    {IF_LESS, CANDIDATE, SCRATCH, 8},
    {REMAINDER, SCRATCH, CANDIDATE, DIVISOR},
    {IF_ZERO, SCRATCH, 0, 10},
    {ADD_CONSTANT, DIVISOR, DIVISOR, 1},
    {JUMP, 0, 0, 2},
    {ADD_CONSTANT, COUNT, COUNT, 1}, // 8: it is prime
    {ADD, SUM, SUM, CANDIDATE},
    {ADD_CONSTANT, CANDIDATE, CANDIDATE, 1}, // 10
    {IF_LESS, CANDIDATE, LIMIT, 1},
    {MOVE, LIMIT, COUNT, 0},
    {HALT, 0, 0, 0},
};

long execute(struct machine *machine, const struct instruction *program) {
    long *r = machine->registers;
    for (const struct instruction *next = program;; machine->steps++) {
        const struct instruction *in = next++;
        switch (in->opcode) {
        case SET:
            r[in->a] = in->c;
            break;
        case MOVE:
            r[in->a] = r[in->b];
            break;
        case ADD:
            r[in->a] = r[in->b] + r[in->c];
            break;
        case ADD_CONSTANT:
            r[in->a] = r[in->b] + in->c;
            break;
        case MULTIPLY:
            r[in->a] = r[in->b] * r[in->c];
            break;
        case REMAINDER:
            r[in->a] = r[in->b] % r[in->c];
            break;
        case JUMP:
            next = program + in->c;
            break;
        case IF_ZERO:
            if (r[in->a] == 0)
                next = program + in->c;
            break;
        case IF_LESS:
            if (r[in->a] < r[in->b])
                next = program + in->c;
            break;
        default:
            return r[0];
        }
    }
}

int main(void) {
    struct machine machine = {.registers[LIMIT] = 80};
    long count = execute(&machine, count_primes);
    printf("%ld primes, sum %ld, %ld steps\n", count, machine.registers[SUM], machine.steps);
    return 0;
}
