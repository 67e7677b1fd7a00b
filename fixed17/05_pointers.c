// Pointers and arrays: arithmetic, aliasing, escaping locals, and a frame too big for one offset.
#include <stddef.h>
#include <stdio.h>

typedef int Row[4];

struct triple {
    char bytes[3];
};

static void swap(int *a, int *b) {
    int saved = *a;
    *a = *b;
    *b = saved;
}

static int store_both(int *first, int *second) {
    *first = 1;
    *second = 2;
    return *first;
}

static void add_into(int *restrict to, const int *restrict from, size_t count) {
    for (const int *end = from + count; from != end;)
        *to++ += *from++;
}

static int trace(Row *rows, int count) {
    int sum = 0;
    for (Row *row = rows; row < rows + count; row++)
        sum += (*row)[row - rows];
    return sum;
}

static void advance(const short **cursor, unsigned steps) {
    *cursor += steps;
}

// The store through `target` reaches another variable from the second trip on.
static int retarget(void) {
    int a = 1, b = 10, *target = &a;
    for (int i = 0; i < 4; i++) {
        *target += b;
        target = &b;
    }
    return a * 1000 + b;
}

static unsigned overwrite_one_byte(unsigned word) {
    unsigned char *bytes = (unsigned char *)&word;
    word += 0x01010101;
    bytes[1] = 0xee;
    return word + bytes[3];
}

static long large_frame(int seed) {
    int before = seed;
    long table[700];
    int after = seed + 1;
    for (int i = 0; i < 700; i += 33)
        table[i] = i * seed;
    swap(&before, &after);
    return table[33] + table[693] + before * 2 + after;
}

int main(void) {
    int grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
    swap(&grid[0][0], *(grid + 2) + 3);
    add_into(grid[1], grid[2], 4);
    printf("%d %d %d %zu\n", trace(grid, 3), 2[grid[1]], **grid, sizeof grid / sizeof *grid);

    int x, y;
    printf("%d ", store_both(&x, &y));
    printf("%d %d %x\n", store_both(&x, &x), retarget(), overwrite_one_byte(0x80402010));

    const short samples[] = {-1, -2, -3, -4, -5};
    const short *cursor = samples;
    advance(&cursor, 4);
    int back = -3;
    printf("%d %d %td %d\n", *cursor, cursor[back], samples - cursor, *(cursor - 2u));

    struct triple triples[5], *last = &triples[4];
    void *erased = last--;
    printf("%td %td ", last - triples, (char *)erased - (char *)triples);
    printf("%d %d %d\n", erased == triples + 4, last >= triples, erased != NULL);

    printf("%ld\n", large_frame(3));
    return 0;
}
