// Every integer type: conversions, promotions, and each operator at each width and signedness.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

static void convert(long long value) {
    _Bool flag = value;
    char plain = value;
    signed char tiny = value;
    short half = value;
    unsigned short unsigned_half = value;
    int word = value;
    unsigned unsigned_word = value;
    printf("%d %d %d %d %d %ld %ld", flag, plain, tiny, half, unsigned_half, (long)word,
           (long)unsigned_word);
    printf(" %lu %lu %ld\n", (unsigned long)tiny, (unsigned long)(unsigned)tiny,
           (long)(int)unsigned_word);
}

static void on_int(int a, int b) {
    printf("%d %d %d %d %d %d %d %d %d", a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b,
           a >> (b & 31));
    printf(" %d%d%d%d%d%d\n", a < b, a <= b, a > b, a >= b, a == b, a != b);
}

static void on_unsigned(unsigned a, unsigned b) {
    unsigned long sum = a + b, difference = a - b, product = a * b, negated = -a;
    printf("%lx %lx %lx %lx %u %u %u %u %x", sum, difference, product, negated, a / b, a % b,
           a << (b & 31), a >> (b & 31), ~a);
    printf(" %d%d%d%d%d%d\n", a < b, a <= b, a > b, a >= b, a == b, a != b);
}

static void on_long(long a, long b) {
    printf("%ld %ld %ld %ld %ld %ld %ld", a + b, a - b, a * b, a / b, a % b, a >> (b & 63), -a);
    printf(" %d%d%d%d\n", a < b, a <= b, a > b, a >= b);
}

static void on_unsigned_long(unsigned long a, unsigned long b) {
    printf("%lx %lx %lx %lx %lx %lx", a + b, a * b, a / b, a % b, a << (b & 63), a >> (b & 63));
    printf(" %d%d%d%d\n", a < b, a <= b, a > b, a >= b);
}

static void narrow_values_wrap(void) {
    uint8_t byte = 250;
    int8_t tiny = 120;
    uint16_t half = 3;
    long total = 0;
    for (int i = 0; i < 12; i++) {
        byte++;
        tiny += 3;
        half -= 1;
        total = total * 3 + byte + tiny + half;
    }
    printf("%d %d %d %ld\n", byte, tiny, half, total);
}

static void immediates_at_their_limits(long x) {
    printf("%ld %ld %ld %ld ", x + 2047, x + 2048, x - 2048, x - 2049);
    printf("%lx %lx %lx %lx ", x & 0x7ff, x & 0x800, x | 0x7ffff800, x ^ 0x80000000);
    printf("%lx %d %d\n", x ^ 0x123456789abcdef0, x < 2048, (unsigned long)x <= ULONG_MAX);
}

int main(void) {
    static const long long edges[] = {0, -1, 128, 256, 0x8000, 0x80000000, 0x100000000, LLONG_MIN};
    for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++)
        convert(edges[i]);

    on_int(-47, 5);
    on_int(46340, -46340);
    on_int(9, 9);
    on_unsigned(0x80000000, 3);
    on_unsigned(7, UINT_MAX);
    on_long(-5000000000, 35);
    on_long(3, -0x100000000);
    on_unsigned_long(ULONG_MAX - 4, 37);
    on_unsigned_long(2, 1ul << 63);
    narrow_values_wrap();
    immediates_at_their_limits(-1);
    immediates_at_their_limits(2047);

    int minus_one = -1;
    printf("%d %d %d %d\n", minus_one < 1u, minus_one < 1l, (long)minus_one < 1u, INT_MIN / 2);
    printf("%zu %zu %zu %d %d\n", sizeof 2147483648, sizeof 0x80000000, sizeof 'a', 017, '\377');
    return 0;
}
