// Variable arguments: promotions, structures, copies of a list, and lists passed on to the library.
#include <stdarg.h>
#include <stdio.h>

struct pair {
    float first, second;
};

struct range {
    long low, high;
};

struct record {
    long id;
    char name[16];
};

static long sum(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    long total = 0;
    while (count-- > 0)
        total += va_arg(arguments, int);
    va_end(arguments);
    return total;
}

static double variance(double scale, int count, ...) {
    va_list first, second;
    va_start(first, count);
    va_copy(second, first);
    double mean = 0, squares = 0;
    for (int i = 0; i < count; i++)
        mean += va_arg(first, double) / count;
    for (int i = 0; i < count; i++) {
        double distance = va_arg(second, double) - mean;
        squares += distance * distance;
    }
    va_end(first);
    va_end(second);
    return scale * squares / count;
}

static void describe_one(char kind, va_list *arguments) {
    if (kind == 'u') {
        printf("%lu ", (unsigned long)va_arg(*arguments, unsigned));
    } else if (kind == 's') {
        printf("%s ", va_arg(*arguments, char *));
    } else if (kind == 'p') {
        struct pair pair = va_arg(*arguments, struct pair);
        printf("(%g, %g) ", pair.first, pair.second);
    } else if (kind == 'r') {
        struct range range = va_arg(*arguments, struct range);
        printf("%ld..%ld ", range.low, range.high);
    } else {
        struct record record = va_arg(*arguments, struct record);
        printf("%s#%ld ", record.name, record.id);
    }
}

static void describe(const char *kinds, ...) {
    va_list arguments;
    va_start(arguments, kinds);
    while (*kinds)
        describe_one(*kinds++, &arguments);
    va_end(arguments);
    putchar('\n');
}

// The named arguments alone overflow the registers.
static long after_nine(int a, int b, int c, int d, int e, int f, int g, int h, int i, ...) {
    va_list arguments;
    va_start(arguments, i);
    long last = va_arg(arguments, long);
    va_end(arguments);
    return a + b + c + d + e + f + g + h + i * last;
}

static void log_line(const char *format, ...) {
    char line[80];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    printf("%2d: %s\n", length, line);
}

int main(void) {
    signed char tiny = -3;
    printf("%ld %ld\n", sum(0), sum(11, tiny, (short)-4, 'a', 4, 5, 6, 7, 8, 9, 10, 11));
    printf("%g\n", variance(2, 8, 2.0, 4.0f, 4.0, 4.0, 5.0, 5.0f, 7.0, 9.0));

    struct range range = {-1, 1L << 40};
    struct record record = {7, "seven"};
    describe("uspRrrRp", 0x80000000u, "text", (struct pair){1.5f, -2}, record, range, range, record,
             (struct pair){3, 4});
    printf("%ld\n", after_nine(1, 2, 3, 4, 5, 6, 7, 8, 9, 1L << 33));
    log_line("%d %.1f %s %c %ld %d %.2f %d %u", 1, 2.5, "three", '4', 5L, 6, 7.25, -8, 9u);
    return 0;
}
