// Switches: dense, sparse, wide and narrow selectors, fall-through, and cases inside loops.
#include <stdio.h>

enum opcode { PUSH, ADD, MULTIPLY, DUPLICATE, SWAP, DECREMENT, JUMP_IF, DROP, HALT = 20 };

static long interpret(const signed char *code) {
    long stack[8];
    int depth = 0;
    for (int next = 0;;) {
        switch ((enum opcode)code[next++]) {
        case PUSH:
            stack[depth++] = code[next++];
            break;
        case ADD:
            depth--;
            stack[depth - 1] += stack[depth];
            break;
        case MULTIPLY:
            depth--;
            stack[depth - 1] *= stack[depth];
            break;
        case DUPLICATE:
            stack[depth] = stack[depth - 1];
            depth++;
            break;
        case SWAP: {
            long top = stack[depth - 1];
            stack[depth - 1] = stack[depth - 2];
            stack[depth - 2] = top;
            break;
        }
        case DECREMENT:
            stack[depth - 1]--;
            break;
        case JUMP_IF:
            next += stack[--depth] ? code[next] : 1;
            continue;
        case DROP:
            depth--;
            break;
        case HALT:
            return stack[0];
        }
    }
}

static int sparse(long key) {
    int score = 0;
    switch (key) {
    case -2049:
        score += 1;
    default:
        score += 10;
    case 1:
        score += 100;
        break;
    case 0x100000001:
        return -1;
    case 2048:
    case 0x80000000:
        score = 7;
    }
    return score;
}

static int by_width(unsigned word) {
    switch (word) {
    case 0x80000000:
        return 1;
    case -1:
        return 2;
    case 0x1ff:
        switch ((signed char)word) {
        case 255:
            return 3;
        case -1:
            return 4;
        }
    }
    switch (word) {}
    return 0;
}

static void copy_unrolled(char *to, const char *from, int count) {
    int rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0:
        do {
            *to++ = *from++;
        case 2:
            *to++ = *from++;
        case 1:
            *to++ = *from++;
        } while (--rounds > 0);
    }
    *to = '\0';
}

int main(void) {
    static const signed char code[] = {
        PUSH, 1, PUSH, 20,                             // x = 1, n = 20
        SWAP, PUSH, -3, MULTIPLY, PUSH, 1, ADD, SWAP,  // x = x * -3 + 1
        DECREMENT, DUPLICATE, JUMP_IF, -11,            // while --n
        DROP, HALT,
    };
    printf("%ld\n", interpret(code));

    long keys[] = {-2049, 0, 1, 0x100000001, 2048, 0x80000000, -0x80000000L};
    for (int i = 0; i < 7; i++)
        printf("%d ", sparse(keys[i]));
    printf("%d %d %d %d\n", by_width(1u << 31), by_width(~0u), by_width(511), by_width(5));

    for (int count = 1; count <= 7; count += 2) {
        char text[8];
        copy_unrolled(text, "abcdefg", count);
        puts(text);
    }
    return 0;
}
