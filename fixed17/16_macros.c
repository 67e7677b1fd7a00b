// The preprocessor, type-generic selection, typeof and statement expressions.
#include <limits.h>
#include <stdio.h>

#define QUOTE(...) #__VA_ARGS__
#define EXPANDED(...) QUOTE(__VA_ARGS__)
#define JOIN(a, b) a##b
#define SHOW(format, ...) printf(format "\n", __VA_ARGS__)
#define TWICE(f, x) f(f(x))
#define SQUARE(x) ((x) * (x))
#define NOTHING

#define PLANETS(X) \
    X(mercury, 0)  \
    X(earth, 1)    \
    X(mars, 2)

#define AS_CONSTANT(name, moons) JOIN(planet_, name),
enum { PLANETS(AS_CONSTANT) planet_count };

#if defined(SQUARE) && !defined UNSET && (UNSET + 3) * 2 == 6 && -1 > 0u
#define BRANCH "if"
#elif 1 / 0
#error this condition is never evaluated
#else
#define BRANCH "else"
#endif

#undef NOTHING
#ifdef NOTHING
#error the macro is gone
#elif LONG_MAX > INT_MAX && __STDC_VERSION__ >= 201112L
#define MODEL "LP64"
#endif

#ifndef MODEL
#define MODEL "unknown"
#endif

#define TYPE_NAME(x) \
    _Generic((x), char: "char", int: "int", unsigned: "unsigned", long: "long", \
             float: "float", double: "double", const char *: "text", default: "other")

#define LARGER(a, b) ({ typeof(a) left = (a); typeof(b) right = (b); left > right ? left : right; })
#define SWAP(a, b) do { __typeof__(a) saved = (a); (a) = (b); (b) = saved; } while (0)

static int depth = 4;
#define depth (depth + 1)

static int first_multiple(int factor) {
    for (int i = 1;; i++) {
        int rest = 100 + ({
            if (i % factor == 0)
                return i;
            i % factor;
        });
        if (__builtin_expect(rest < 100, 0))
            __builtin_unreachable();
    }
}

int main(void) {
#define AS_LINE(name, moons) SHOW("%d %s %d", planet_##name, #name, moons);
    PLANETS(AS_LINE)
    SHOW("%d %d %d %s %s", planet_count, TWICE(SQUARE, 1 + 2), depth, BRANCH, MODEL);
    puts(QUOTE(  SQUARE( 2 )   "a\n"  'b', c));
    puts(EXPANDED(SQUARE(depth) JOIN(1, e3) JOIN(, x) JOIN(<, <=) SQUARE));

    char letter = 'a';
    const char *text = "";
    SHOW("%s %s %s %s", TYPE_NAME(letter), TYPE_NAME(+letter), TYPE_NAME(1u + 1), TYPE_NAME(1u + 1L));
    SHOW("%s %s %s %s", TYPE_NAME(1L * 1.f), TYPE_NAME(1.f + 1.), TYPE_NAME(text), TYPE_NAME(&text));

    int calls = 0;
    double low = 1.5, high = -2;
    SWAP(low, high);
    int largest = 1 + LARGER(++calls, 0) * 10;
    SHOW("%d %d %.1f %d", largest, calls, LARGER(low, high), first_multiple(7));

#line 500 "renamed.c"
    SHOW("%s:%d in %s", __FILE__, __LINE__, __func__);
    return 0;
}
