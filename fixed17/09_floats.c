// Floating point: rounding at each precision, conversions, NaN, infinities and signed zeros.
#include <float.h>
#include <math.h>
#include <stdio.h>

static double root(double x) {
    double guess = x;
    for (int i = 0; i < 12; i++)
        guess = (guess + x / guess) / 2;
    return guess;
}

static float polynomial(const float *coefficients, int count, float x) {
    float sum = 0;
    while (count--)
        sum = sum * x + coefficients[count];
    return sum;
}

static void compare(double a, double b) {
    float x = a, y = b;
    printf("%d%d%d%d%d%d ", a < b, a <= b, a > b, a >= b, a == b, a != b);
    printf("%d%d%d%d%d%d ", x < y, x <= y, x > y, x >= y, x == y, x != y);
    printf("%d %d %s\n", !a, (_Bool)x, !(a < b) ? "not less" : "less");
}

static void from_integers(long value) {
    printf("%.1f %.1f %.1f %.1f ", (double)value, (double)(unsigned long)value,
           (double)(unsigned)value, (double)(signed char)value);
    printf("%.1f %.1f %.1f\n", (float)value, (float)(int)value, (float)(unsigned)value);
}

static void to_integers(double small, double large) {
    printf("%d %d %ld %d ", (int)small, (int)-small, (long)(float)-small, (unsigned char)small);
    printf("%lu %ld %lu\n", (unsigned long)(unsigned)large, (long)-large,
           (unsigned long)(large * 4e9));
}

int main(void) {
    printf("%.17g %.17g\n", root(2), sqrt(2.0));
    static const float coefficients[] = {1, -0.5f, 0.1f, 3e-3f};
    printf("%.9g %a\n", polynomial(coefficients, 4, 1.7f), 0x1.8p-3);

    float single = 0;
    double twice = 0;
    for (int i = 0; i < 50; i++) {
        single += 0.1f;
        twice += 0.1;
    }
    single -= 1e-3;
    printf("%.9g %.17g %d\n", single, twice, 0.1f == 0.1);

    double zero = 0, infinity = 1 / DBL_MIN * 8;
    compare(1, 2);
    compare(-zero, zero);
    compare(NAN, 1);
    compare(1 + DBL_EPSILON, 1);
    compare(infinity, INFINITY);
    printf("%g %g %g %g %g\n", -zero, -zero + 0, zero * -1, 0 - zero, -infinity);
    printf("%d %d %g\n", isnan(infinity - infinity) != 0, isinf(infinity) != 0, DBL_MIN / 4);

    from_integers(-1);
    from_integers(0x1000001);
    from_integers(0x7fffffffffffff80);
    to_integers(2.99, 4e9);
    to_integers(255.5, 2147483648.5);

    double x = -2.5;
    printf("%g %g %g %g %g %g\n", fabs(x), floor(x), ceil(x), trunc(x), round(x), fmod(x, 2));
    printf("%e %10.3f %g %g\n", x * 1e10, x / 3, sqrtf(6.25f), copysign(3, x));
    return 0;
}
