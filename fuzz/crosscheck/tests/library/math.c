#include "random.h"
#include <math.h>

/* The sign of a NaN is no part of any result. */
static double tidy(double value) { return value != value ? NAN : value; }

#define EXACT(call) printf("%s %a %a %d: %a\n", #call, x, y, n, tidy(call))
#define CLOSE(call) printf("%s %a %a: %.8g\n", #call, x, y, tidy(call))
#define ERROR(call) (errno = 0, call, printf("%s %d\n", #call, errno))

int main(void) {
    for (int i = 0; i < 600; i++) {
        double x = any_double(), y = any_double(), whole;
        int n = (int)below(200) - 100, exponent;
        EXACT(sqrt(x)), EXACT(sqrtf(x)), EXACT(fabs(x)), EXACT(copysign(x, y));
        EXACT(floor(x)), EXACT(ceil(x)), EXACT(trunc(x)), EXACT(round(x)), EXACT(rint(x)), EXACT(roundf(x));
        EXACT(fmod(x, y)), EXACT(fmodf(x, y)), EXACT(remainder(x, y)), EXACT(fdim(x, y));
        EXACT(fmin(x, y)), EXACT(fmax(x, y)), EXACT(fmaxf(x, y)), EXACT(fma(x, y, n)), EXACT(nextafter(x, y));
        EXACT(ldexp(x, n)), EXACT(logb(x)), EXACT(ilogb(x)), EXACT(lround(x)), EXACT(lrintf(x));
        EXACT(frexp(x, &exponent)), EXACT(exponent), EXACT(modf(x, &whole)), EXACT(whole);
        CLOSE(sin(x)), CLOSE(cos(x)), CLOSE(tan(x)), CLOSE(asin(x)), CLOSE(acos(x)), CLOSE(atan2(x, y));
        CLOSE(sinh(x)), CLOSE(tanh(x)), CLOSE(exp(x)), CLOSE(exp2(x)), CLOSE(log(x)), CLOSE(log10(x));
        CLOSE(log2(x)), CLOSE(pow(x, y)), CLOSE(cbrt(x)), CLOSE(hypot(x, y)), CLOSE(erf(x));
    }
    ERROR(sqrt(-1)), ERROR(sqrt(NAN)), ERROR(log(0)), ERROR(exp(1000)), ERROR(exp(INFINITY)), ERROR(fmod(1, 0));
}
