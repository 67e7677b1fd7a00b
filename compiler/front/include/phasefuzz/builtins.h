/* The builtins that C can express. The checker turns __builtin_NAME into a call of __NAME_float if
   the last argument is a float, or else of __NAME, or else of the library's NAME. A program gets
   only the functions that it uses. */
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void __trap(void) { abort(); }
static void __prefetch(const void *address, ...) {}
static void *__assume_aligned(const void *address, size_t align, ...) { return (void *)address; }

/* Bits. These are libgcc's functions, which GCC also calls on RV64GC. */

int __clzdi2(unsigned long);
int __ctzdi2(unsigned long);
int __clrsbdi2(long);
int __ffsdi2(long);
int __popcountdi2(unsigned long);
int __paritydi2(unsigned long);
int __bswapsi2(int);
long __bswapdi2(long);

static unsigned long __nonzero(unsigned long x) {
    if (x == 0)
        __builtin_unreachable();
    return x;
}

#define EACH_WIDTH(name, sign, widened, excess)                      \
    static int name(sign int x) { return widened - excess; }        \
    static int name##l(sign long x) { return widened; }             \
    static int name##ll(sign long long x) { return widened; }

EACH_WIDTH(__clz, unsigned, __clzdi2(__nonzero(x)), 32)
EACH_WIDTH(__ctz, unsigned, __ctzdi2(__nonzero(x)), 0)
EACH_WIDTH(__clrsb, signed, __clrsbdi2(x), 32)
EACH_WIDTH(__ffs, signed, __ffsdi2(x), 0)
EACH_WIDTH(__popcount, unsigned, __popcountdi2(x), 0)
EACH_WIDTH(__parity, unsigned, __paritydi2(x), 0)

static unsigned short __bswap16(unsigned short x) { return x << 8 | x >> 8; }
static unsigned __bswap32(unsigned x) { return __bswapsi2(x); }
static unsigned long __bswap64(unsigned long x) { return __bswapdi2(x); }

/* Floating point. A float widens exactly, so only what is normal depends on the type. */

static int __isnan(double x) { return x != x; }
static int __isinf_sign(double x) { return (x > DBL_MAX) - (x < -DBL_MAX); }
static int __isinf(double x) { return __isinf_sign(x) != 0; }
static int __isfinite(double x) { return x >= -DBL_MAX && x <= DBL_MAX; }
static int __signbit(double x) { return copysign(1, x) < 0; }
static int __isgreater(double x, double y) { return x > y; }
static int __isgreaterequal(double x, double y) { return x >= y; }
static int __isless(double x, double y) { return x < y; }
static int __islessequal(double x, double y) { return x <= y; }
static int __islessgreater(double x, double y) { return x < y || x > y; }
static int __isunordered(double x, double y) { return x != x || y != y; }

#define CLASSIFY(suffix, least_normal)                                                     \
    static int __isnormal##suffix(double x) {                                              \
        return __isfinite(x) && (x >= least_normal || x <= -least_normal);                 \
    }                                                                                      \
    static int __fpclassify##suffix(int nan, int infinite, int normal, int subnormal,      \
                                    int zero, double x) {                                  \
        if (!__isfinite(x))                                                                \
            return x != x ? nan : infinite;                                                \
        return __isnormal##suffix(x) ? normal : x == 0 ? zero : subnormal;                 \
    }

CLASSIFY(, DBL_MIN)
CLASSIFY(_float, FLT_MIN)

/* Checked arithmetic, on signs and magnitudes. Each operand comes as its 64 bits and whether its
   type is signed; the result as its address, signedness and size. */

#define OVERFLOW_PARAMETERS                                                                \
    unsigned long a, int a_signed, unsigned long b, int b_signed, void *result,            \
    int result_signed, int size
#define IS_NEGATIVE(x) (x##_signed && (long)x < 0)
#define MAGNITUDE(x) (IS_NEGATIVE(x) ? -x : x)

/* Stores the low bytes of a number, and says whether any of it is lost. */
static int __store_checked(int negative, unsigned long magnitude, void *result, int is_signed,
                           int size) {
    unsigned long bits = negative ? -magnitude : magnitude;
    unsigned long greatest = ~0UL >> (64 - 8 * size + is_signed);
    memcpy(result, &bits, size);
    return magnitude > (!negative ? greatest : is_signed ? greatest + 1 : 0);
}

static int __store_sum(int a_negative, unsigned long a, int b_negative, unsigned long b,
                       void *result, int is_signed, int size) {
    if (a_negative == b_negative)
        return __store_checked(a_negative, a + b, result, is_signed, size) || a + b < a;
    if (a >= b)
        return __store_checked(a_negative, a - b, result, is_signed, size);
    return __store_checked(b_negative, b - a, result, is_signed, size);
}

static _Bool __add_overflow(OVERFLOW_PARAMETERS) {
    return __store_sum(IS_NEGATIVE(a), MAGNITUDE(a), IS_NEGATIVE(b), MAGNITUDE(b), result,
                       result_signed, size);
}

static _Bool __sub_overflow(OVERFLOW_PARAMETERS) {
    return __store_sum(IS_NEGATIVE(a), MAGNITUDE(a), !IS_NEGATIVE(b), MAGNITUDE(b), result,
                       result_signed, size);
}

static _Bool __mul_overflow(OVERFLOW_PARAMETERS) {
    unsigned long x = MAGNITUDE(a), y = MAGNITUDE(b);
    return __store_checked(IS_NEGATIVE(a) != IS_NEGATIVE(b), x * y, result, result_signed, size)
        || (x != 0 && x * y / x != y);
}

/* The same for one type each, as in __builtin_saddl_overflow. */

#define TYPED(sign, op, length, T)                                                         \
    static _Bool __##sign##op##length##_overflow(T a, T b, T *result) {                    \
        return __builtin_##op##_overflow(a, b, result);                                    \
    }
#define EACH_OP(sign, length, T) \
    TYPED(sign, add, length, T) TYPED(sign, sub, length, T) TYPED(sign, mul, length, T)

EACH_OP(s, , int)
EACH_OP(s, l, long)
EACH_OP(s, ll, long long)
EACH_OP(u, , unsigned)
EACH_OP(u, l, unsigned long)
EACH_OP(u, ll, unsigned long long)
