#include "random.h"
#include <ctype.h>

static void random_word(char *word, int most) {
    int length = below(most + 1);
    memset(word, 0, 16);
    for (int i = 0; i < length; i++) word[i] = "aAb,\xe9"[below(5)];
}

static int sign(int value) { return (value > 0) - (value < 0); }

static void strings(void) {
    char a[16], b[16], to[40], *saved;
    random_word(a, 9);
    random_word(b, 3);
    int n = below(8), c = b[0];
#define AT(found) ((found) ? (char *)(found) - a : -1)
    printf("%s|%s|%d: %d %d %d %d %d ", a, b, n, sign(strcmp(a, b)), sign(strncmp(a, b, n)),
           sign(memcmp(a, b, n)), sign(strcasecmp(a, b)), sign(strncasecmp(a, b, n)));
    printf("%td %td %td %td %td ", AT(strchr(a, c)), AT(strrchr(a, c)), AT(memchr(a, c, n)),
           AT(strstr(a, b)), AT(strpbrk(a, b)));
    printf("%zu %zu %zu %s ", strspn(a, b), strcspn(a, b), strnlen(a, n), strndup(a, n));
    memset(to, '.', sizeof to);
    strncat(strcat(strcpy(to, a), b), a, n);
    strncpy(to + 24, b, n);
    memmove(to + n, to + 3, 10);
    fwrite(to, 1, sizeof to, stdout);
    for (char *token = strtok_r(strdup(a), b, &saved); token; token = strtok_r(0, b, &saved)) printf("<%s>", token);
    for (char *token = strtok(a, b); token; token = strtok(0, b)) printf("[%s]", token);
    putchar('\n');
}

struct item { char key, tag[2]; };

static int by_key(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    printf("%c%c", a->tag[0], b->tag[0]);
    return a->key - b->key;
}

static void sorting(int count) {
    struct item items[26], key = {below(6), "?"};
    for (int i = 0; i < count; i++) items[i] = (struct item){below(6), {'a' + i}};
    qsort(items, count, sizeof *items, by_key);
    for (int i = 0; i < count; i++) printf(" %s", items[i].tag);
    struct item *found = (bsearch)(&key, items, count, sizeof *items, by_key);
    printf(" %s\n", found ? found->tag : "none");
}

static void first_handler(void) { puts("registered first"); }
static void second_handler(void) { puts("registered second"); }

int main(void) {
    static int (*const functions[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower,
                                            isprint, ispunct, isspace, isupper, isxdigit, tolower, toupper};
    for (int i = 0; i < 3000; i++) strings();
    for (int i = 0; i < 260; i++) sorting(i % 26);
    for (int c = -128; c < 256; c++) {
        for (int i = 0; c >= -1 && i < COUNT(functions); i++) printf("%d ", functions[i](c));
        printf("%d %d %d\n", (*__ctype_b_loc())[c], tolower(c), toupper(c));
    }
    for (int i = 0; i < 500; i++) {
        long x = any_long(), y = any_long() | 2;
        div_t small = div(x, y);
        ldiv_t large = ldiv(x, y);
        printf("%d %d %ld %ld %ld %d\n", small.quot, small.rem, large.quot, large.rem, labs(x), rand());
        printf("%d %d %d %d %d %lx %x %d\n", __builtin_clzl(y), __builtin_ctz(y), __builtin_popcountl(x),
               __builtin_parityl(x), __builtin_ffsl(x), __builtin_bswap64(x), __builtin_bswap32(x), __builtin_clrsbl(x));
        if (i % 50 == 49) srand(x);
    }
    char *grown = realloc(strcpy(calloc(4, 2), "kept"), 5000);
    printf("%s %p %p %s\n", grown, malloc(-1), calloc(1UL << 40, 1UL << 40), strerror(ENOMEM));
    atexit(first_handler);
    atexit(second_handler);
}
