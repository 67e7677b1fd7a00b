#include "random.h"

/* Something that is a number, or nearly one. */
static char *random_text(void) {
    static const char *const pieces[] = {
        " ", "-", "+", "0", "1", "7", "9", "00", "0x", "0X", "f", "A", "z", ".", "e", "E-", "e+", "p", "P-",
        "308", "1074", "45", "inf", "INFINITY", "nan", "nan()", "9223372036854775807",
        "9223372036854775808", "18446744073709551616", "3.14159265358979323846"};
    static char text[160];
    text[0] = 0;
    for (int count = 1 + below(6); count--;) strcat(text, PICK(pieces));
    return text;
}

#define CONVERT(format, call)                                                         \
    do {                                                                              \
        char *end = text;                                                             \
        errno = 0;                                                                    \
        __typeof__(call) value = call;                                                \
        printf("%s '%s' " format " %td %d\n", #call, text, value, end - text, errno); \
    } while (0)

#define SCAN(input, format)                                                              \
    do {                                                                                 \
        unsigned long a[4] = {0}, b[4] = {0}, c[4] = {0};                                \
        int count = sscanf(input, format, a, b, c);                                      \
        printf("'%s' '%s' %d %lx %lx %lx\n", input, format, count, a[0], b[0], c[0]);    \
    } while (0)

static void from_standard_input(void) {
    int a, b, c;
    double real;
    char line[12], word[20];
    printf("%d\n", scanf("%d%d %i ", &a, &b, &c));
    printf("%d %d %d\n", a, b, c);
    for (int i = 0; i < 3; i++) printf("[%s]\n", fgets(line, sizeof line, stdin));
    printf("%d\n", ungetc('1', stdin));
    printf("%d\n", scanf("%lf %[^,],%*s", &real, word));
    printf("%g %s %d\n", real, word, getchar());
    printf("%d\n", scanf("%d", &a));
    printf("%zu\n", fread(word, 3, 5, stdin));
    printf("%.8s %d\n", word, feof(stdin));
    printf("%d %d %p\n", getchar(), scanf("%d", &a), fgets(line, sizeof line, stdin));
}

int main(void) {
    static const int bases[] = {0, 8, 10, 16, 36};
    for (int i = 0; i < 8000; i++) {
        char *text = random_text();
        int base = PICK(bases);
        CONVERT("%ld", strtol(text, &end, base));
        CONVERT("%lu", strtoul(text, &end, base));
        CONVERT("%a", strtod(text, &end));
        CONVERT("%a", strtof(text, &end));
    }
    static const char *const inputs[] = {"", " ", "12 34", "-5,6", "077 0x1F", "123456", "x", "1.5e3 2",
                                         "ab]c-d 7", "% 3", "99999999999 -1", "+ 1", "1 "};
    static const char *const formats[] = {
        "%d %d%n", "%i%i", "%2d%3d%d", "%hhd,%hd", "%lu %ld", "%o %x", "%*d %d", "%f %lf", "%3lg%n",
        "%s %s", "%2s%c%3c", " %c", "%[a-c]%n", "%[]ab]%[^ ]", "%[0-9-]", "%% %d", "1%d", "%n"};
    for (int i = 0; i < COUNT(inputs); i++)
        for (int j = 0; j < COUNT(formats); j++) SCAN(inputs[i], formats[j]);
    from_standard_input();
}
