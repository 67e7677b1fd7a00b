// Calls: recursion, more arguments than registers, and values that must survive a call.
#include <stdio.h>

static int is_odd(unsigned n);

static int is_even(unsigned n) {
    return n == 0 || is_odd(n - 1);
}

static int is_odd(unsigned n) {
    return n != 0 && is_even(n - 1);
}

static int ackermann(int m, int n) {
    if (m == 0)
        return n + 1;
    return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

static inline unsigned long gcd(unsigned long a, unsigned long b) {
    return b ? gcd(b, a % b) : a;
}

static long twelve(char a, signed char b, short c, unsigned short d, int e, unsigned f, long g,
                   _Bool h, signed char i, unsigned j, short k, long l) {
    return a + 2 * b + 3 * c + 4 * d + 5L * e + 6L * f + 7 * g + 8 * h + 9 * i + 10L * j + 11 * k +
           12 * l;
}

// The floats fill their eight registers, then the integer ones that are left, then the stack.
static double spill_floats(double a, float b, double c, float d, double e, float f, double g,
                           float h, int i, long j, int k, long l, int m, int n, float o, double p,
                           float q, double r) {
    return a - b + c * d - e / f + g * h + (i - j + k * l - m * n) + o * p - q / r;
}

static int shuffle(int depth, int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    if (depth == 0)
        return a + 2 * (b + 2 * (c + 2 * (d + 2 * (e + 2 * (f + 2 * (g + 2 * (h + 2 * i)))))));
    return shuffle(depth - 1, i, a, c, b, h, d, e, f, g);
}

static __attribute__((noinline)) int next(int value) {
    return value * 3 % 17;
}

static signed char low_byte(int value) {
    return value;
}

static unsigned top_bit(void) {
    return 1u << 31;
}

static long pressure(int seed) {
    int a = next(seed), b = next(a), c = next(b), d = next(c), e = next(d), f = next(e);
    int g = next(f), h = next(g), i = next(h), j = next(i), k = next(j), l = next(k), m = next(l);
    double scale = a / 4.0;
    long total = 0;
    for (int round = 0; round < 6; round++) {
        total += a * next(b + round) - c * (d - next(e)) + f * g - h * next(i + next(j)) + k * l;
        a += m, c ^= a, f -= round, k += next(k), scale *= 1.5;
    }
    return total + (long)scale;
}

int main(void) {
    printf("%d %d %d %lu\n", is_even(30), is_odd(30), ackermann(2, 3), gcd(1071L << 32, 462));
    printf("%ld\n", twelve(200, -100, -30000, 60000, -5, top_bit(), 1L << 40, 7, low_byte(0x1f0),
                           4000000000u, -2, twelve(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)));
    printf("%.4f\n", spill_floats(1, 2, 3, 4, 5, 8, 7, 8, 9, 10, 11, 12, 13, 14, 1.5, 16, 17, 4));
    printf("%d %d\n", shuffle(0, 1, 2, 3, 4, 5, 6, 7, 8, 9), shuffle(5, 1, 2, 3, 4, 5, 6, 7, 8, 9));
    printf("%ld %d %ld\n", pressure(5), low_byte(384), (long)top_bit());
    return 0;
}
