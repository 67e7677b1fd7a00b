/* A seeded source of choices, the same under every library. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[below(COUNT(array))]

static unsigned long next(void) {
    static unsigned long state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static unsigned below(unsigned limit) { return (next() >> 20) % limit; }

static long any_long(void) { return below(8) ? (long)next() >> below(64) : 0; }

static double any_double(void) {
    static const double special[] = {0.0, -0.0, 0.5, 1.5, 2.5, 9.5, 1e-5, 999999.5, 1e15, 5e-324,
                                     1e-310, 1.7e308, 1.0 / 0, -1.0 / 0, __builtin_nan("")};
    union { unsigned long bits; double value; } raw = {next() & ~(1UL << (52 + below(11)))};
    switch (below(4)) {
    case 0: return PICK(special);
    case 1: return raw.value;
    case 2: return ((int)below(4001) - 2000) / 16.0;
    default: return any_long() / 1000.0;
    }
}
