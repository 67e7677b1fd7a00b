// Assignment in all its forms, short circuits, the conditional and comma operators, and sizeof.
#include <stdbool.h>
#include <stdio.h>

static int trail;

static int mark(int digit, int result) {
    trail = trail * 10 + digit;
    return result;
}

static void report(int value) {
    printf("%d after %d\n", value, trail);
    trail = 0;
}

static void compound_assignment(void) {
    int x = 100;
    x += 7, x -= 2, x *= 3, x /= 4, x %= 50, x <<= 4, x >>= 1, x |= 5, x &= 0xf7, x ^= 0x3c;
    unsigned char byte = 200;
    int stored = byte += 100;
    short half = -300;
    half /= 7u;
    unsigned word = 10;
    word /= -2L;
    int scaled = 7;
    scaled *= 1.5;
    printf("%d %d %d %u %d\n", x, stored, half, word, scaled);

    int cells[3] = {1, 2, 3}, index = 0;
    cells[index++] += 10;
    cells[mark(4, 2)] <<= 3;
    report(cells[0] + cells[1] + cells[2] + index);
}

static void increments(void) {
    unsigned char byte = 255;
    int before = byte++;
    int after = --byte;
    bool flag = false;
    flag++;
    flag++;
    bool toggled = false;
    int was = toggled--;
    double real = 0.5;
    double old = real++;
    printf("%d %d %d %d %d %.1f %.1f\n", before, after, flag, was, toggled, old, real);
}

static void short_circuits(int a, int b, int c) {
    report(mark(1, a) && mark(2, b) || mark(3, c));
    report(!mark(1, a) || (mark(2, b) ? mark(3, c) : mark(4, -c)) > 0);
}

int main(void) {
    compound_assignment();
    increments();
    for (int bits = 0; bits < 8; bits++)
        short_circuits(bits & 4, bits & 2, bits & 1);

    int a, b;
    signed char c;
    a = c = b = 0x1f0;
    printf("%d %d %d\n", a, b, c);
    printf("%d %d %d %d %d\n", +c, -c, ~c, !c, !!c);
    printf("%d %d\n", 1 + b * 2 << 1 > a == 1 & 3 | 4, a - b - c);
    printf("%lu\n", (unsigned long)(a < 0 ? a : 1u));

    int *absent = 0;
    long wide = 1L << 32;
    printf("%d %d %d\n", absent && *absent, wide && 0.5, !wide);
    report((mark(1, 0), mark(2, 0), (int)sizeof mark(3, 0)));
    a ? (void)mark(5, 0) : (void)mark(6, 0);
    report(_Alignof(long));
    return 0;
}
