#include "random.h"
#include <stdarg.h>

static void through_lists(const char *format, ...) {
    char small[8];
    va_list list, copy;
    va_start(list, format);
    va_copy(copy, list);
    printf("%d ", vsnprintf(small, sizeof small, format, list));
    printf("%s %d\n", small, vprintf(format, copy));
}

static void random_conversion(void) {
    static const char *const lengths[] = {"", "h", "hh", "l", "ll", "z", "j", "t"};
    static const char *const words[] = {"", "a", "hello", "a longer string"};
    char format[32] = "%", *end = format + 1;
    char letter = "diuoxXeEfFgGaAcsp"[below(17)];
    /* glibc drops zeros that C requires from a %#g that rounds up to an exponent. */
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (!below(4) && !(*flag == '#' && (letter | 32) == 'g')) *end++ = *flag;
    if (below(2)) end += sprintf(end, "%u", 1 + below(24));
    if (below(2)) end += sprintf(end, ".%.0u", below(below(8) ? 16 : 60));
    sprintf(end, "%s%c", strchr("diuoxX", letter) ? PICK(lengths) : "", letter);
    printf("%s [", format);
    printf("] %d\n", strchr("eEfFgGaA", letter) ? printf(format, any_double())
                     : letter == 's'            ? printf(format, PICK(words))
                     : letter == 'c'            ? printf(format, 32 + below(95))
                                                : printf(format, any_long()));
}

int main(void) {
    for (int i = 0; i < 30000; i++) random_conversion();
    for (int width = -6; width <= 6; width++)
        printf("[%*d] [%.*d] [%*.*f] [%.*s]\n", width, 42, width, 7, width, width, 2.5, width, "text");
    printf("%#g %#g %#.0g %#G %#.3g %.1200f %.1200e\n", 0.0, 1.5, 2.0, 1e15, 100.0, 5e-324, 0.1);
    through_lists("%d %g %s %ld %g %d %d %d %g %d %s", 1, 2.5, "x", -4L, 5.5, 6, 7, 8, 9.5, 10, "y");
    int count;
    char small;
    printf("abc%n%%%hhn|%lc|%5ls|%b|%s\n", &count, &small, 'w', L"wide", 10, (char *)0);
    printf("%d %d %d\n", count, small, snprintf(0, 0, "%5000d", 1));
    printf("%d\n", puts("puts"));
    printf("%d\n", fputs("fputs", stdout));
    printf("%d\n", putchar(256 + 'c'));
    printf("%zu %zu\n", fwrite("abcdef", 2, 3, stdout), fwrite("", 0, 3, stdout));
    printf("%d %d\n", fprintf(stderr, "error %d\n", 1), fputc('x', stdin));
    errno = ERANGE;
    perror("prefix");
}
