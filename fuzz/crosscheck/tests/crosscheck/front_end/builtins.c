/* Each builtin, on values at its edges. */
#include <float.h>
#include <math.h>

#define COUNT(array) (int)(sizeof array / sizeof *array)

unsigned long integers[] = {
    0, 1, 2, 127, 128, 255, 0x7fffffff, 0x80000000, 0x123456789abcdef0, 1UL << 32,
    (1UL << 63) - 1, 1UL << 63, -129, -128, -2, -1,
};
double reals[] = {0.0, -0.0, 1, -2, FLT_TRUE_MIN, DBL_TRUE_MIN, DBL_MAX, INFINITY, -INFINITY, NAN};

static void bits(unsigned long x) {
    if ((unsigned)x != 0) {
        SHOW(__builtin_clz(x));
        SHOW(__builtin_ctz(x));
    }
    if (x != 0) {
        SHOW(__builtin_clzl(x));
        SHOW(__builtin_ctzll(x));
    }
    SHOW(__builtin_clrsb(x));
    SHOW(__builtin_clrsbl(x));
    SHOW(__builtin_ffs(x));
    SHOW(__builtin_ffsll(x));
    SHOW(__builtin_popcount(x));
    SHOW(__builtin_popcountl(x));
    SHOW(__builtin_parity(x));
    SHOW(__builtin_parityll(x));
    SHOW(__builtin_bswap16(x));
    SHOW(__builtin_bswap32(x));
    SHOW(__builtin_bswap64(x));
}

#define CHECKED(op, Left, Right, Result)                                                    \
    do {                                                                                    \
        Result result;                                                                      \
        printf(" %d", __builtin_##op##_overflow((Left)a, (Right)b, &result));               \
        printf(" %lx", (unsigned long)result);                                              \
    } while (0)
#define EACH_OP(...) \
    CHECKED(add, __VA_ARGS__); CHECKED(sub, __VA_ARGS__); CHECKED(mul, __VA_ARGS__)

static void checked(unsigned long a, unsigned long b) {
    EACH_OP(int, int, int);
    EACH_OP(long, long, long);
    EACH_OP(unsigned long, unsigned long, unsigned long);
    EACH_OP(long, unsigned long, long);
    EACH_OP(short, unsigned, signed char);
    EACH_OP(int, long, unsigned);
    printf(" %d", __builtin_sadd_overflow(a, b, &(int){0}));
    printf(" %d", __builtin_umull_overflow(a, b, &(unsigned long){0}));
    printf("\n");
}

#define CLASSIFY(x) \
    printf("%d %d %d %d %d %d\n", fpclassify(x), isinf(x), !isnan(x), !isfinite(x), !isnormal(x), !signbit(x))

static void compare(double x, float y) {
    printf("%d %d %d %d %d %d\n", isgreater(x, y), isgreaterequal(x, y), isless(x, y),
           islessequal(x, y), islessgreater(x, y), isunordered(x, y));
}

int main(void) {
    for (int i = 0; i < COUNT(integers); i++) {
        bits(integers[i]);
        for (int j = 0; j < COUNT(integers); j++)
            checked(integers[i], integers[j]);
    }
    for (int i = 0; i < COUNT(reals); i++) {
        CLASSIFY(reals[i]);
        CLASSIFY((float)reals[i]);
        for (int j = 0; j < COUNT(reals); j++)
            compare(reals[i], reals[j]);
    }

    char text[8];
    __builtin_strcpy(text, "abc");
    __builtin_prefetch(text, 0, 3);
    SHOW(__builtin_strlen(__builtin_assume_aligned(text, 1)));
    SHOW(__builtin_fabsf(-2.5f));
    SHOW(__builtin_expect(text[0], 0));
    SHOW(__builtin_choose_expr(sizeof text == 8, 1.5, 2));
    SHOW(__builtin_constant_p(integers[0]));
}
