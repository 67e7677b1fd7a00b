// Function pointers: tables, closures, calls back from the library, and handlers run by exit.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int Binary(int, int);

struct closure {
    double (*call)(const struct closure *, double);
    double captured;
    const struct closure *inner;
};

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int larger(int a, int b) { return a > b ? a : b; }

static const struct {
    const char *name;
    Binary *apply;
} operations[] = {{"add", add}, {"subtract", &subtract}, {"larger", larger}};

static int (*find(const char *name))(int, int) {
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (strcmp(operations[i].name, name) == 0)
            return operations[i].apply;
    return NULL;
}

static int fold(Binary combine, const int *values, int count) {
    return count == 1 ? *values : (*combine)(fold(combine, values, count - 1), values[count - 1]);
}

static double scale(const struct closure *self, double x) {
    return x * self->captured;
}

static double offset_after(const struct closure *self, double x) {
    return self->inner->call(self->inner, x) + self->captured;
}

static int ascending(const void *a, const void *b) {
    int left = *(const int *)a, right = *(const int *)b;
    return (left > right) - (left < right);
}

static void registered_first(void) { puts("runs last"); }
static void registered_last(void) { puts("runs first"); }

static _Noreturn void finish(int status) {
    printf("leaving with %d\n", status);
    exit(status);
}

int main(void) {
    int values[] = {31, -4, 15, 92, -65, 35, 8, 97, 0, 23};
    for (int i = 0; i < 3; i++)
        printf("%s %d\n", operations[i].name, fold(operations[i].apply, values, 10));
    printf("%d %d %d\n", find("subtract")(find("add")(1, 2), 10), find("add") == add, !find("no"));

    struct closure triple = {scale, 3, NULL}, then_half = {offset_after, 0.5, &triple};
    printf("%.1f\n", then_half.call(&then_half, 7));

    qsort(values, 10, sizeof *values, ascending);
    int (*print)(const char *, ...) = printf;
    for (int i = 0; i < 10; i++)
        print("%d%c", values[i], i < 9 ? ' ' : '\n');
    int key = 35, *found = bsearch(&key, values, 10, sizeof *values, ascending);

    atexit(registered_first);
    atexit(registered_last);
    finish((values[0] < 0 ? add : subtract)(found - values, 30));
}
