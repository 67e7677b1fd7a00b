// Structures: layout, nesting, copies, anonymous members, packing and flexible array members.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    short x, y;
} Point;

struct shape {
    char tag;
    Point corners[3];
    struct {
        long area;
        unsigned char colour;
    };
    const struct shape *next;
};

struct __attribute__((packed)) header {
    char kind;
    int length;
    long stamp;
    short check;
    double weight;
};

#pragma pack(push, 2)
struct halves {
    char kind;
    long value;
};
#pragma pack(pop)

struct spaced {
    char first;
    _Alignas(16) char second;
    int third __attribute__((aligned(8)));
};

struct vector {
    int count;
    long items[];
};

struct page {
    int words[80];
};

_Static_assert(sizeof(struct header) == 23, "a packed structure has no padding");

static long twice_area(const struct shape *shape) {
    const Point *p = shape->corners;
    return labs((p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[2].x - p[0].x) * (p[1].y - p[0].y));
}

static void shapes(void) {
    struct shape first = {'a', {{0, 0}, {4, 0}, {0, 3}}, {0, 200}, NULL};
    struct shape second = first, third;
    second.corners[1].x *= -5;
    second.next = &first;
    third = first = second;
    first.next = NULL;
    first.corners[2] = (Point){7, 7};
    for (const struct shape *shape = &third; shape; shape = shape->next)
        printf("%c %ld %d\n", shape->tag, twice_area(shape), shape->colour);
    printf("%d\n", (first.area ? third : first).corners[2].y);
}

static void packed(void) {
    struct header headers[2] = {{1, -2, 0x1122334455667788, -4, 0.25}};
    headers[1] = headers[0];
    struct header *last = &headers[1];
    last->length *= 1000;
    last->stamp++;
    last->weight += last->check--;
    printf("%d %lx %d %.2f\n", last->length, last->stamp, last->check, last->weight);

    struct halves halves = {'h', -3};
    halves.value *= 1L << 33;
    printf("%ld %zu\n", halves.value, sizeof halves);
}

static void flexible(void) {
    struct vector *squares = malloc(sizeof *squares + 5 * sizeof(long));
    for (squares->count = 0; squares->count < 5; squares->count++)
        squares->items[squares->count] = squares->count * squares->count;
    printf("%zu %ld\n", sizeof *squares, squares->items[4] + squares->items[3]);
    free(squares);
}

int main(void) {
    printf("%zu %zu %zu\n", sizeof(struct shape), offsetof(struct shape, colour),
           offsetof(struct shape, corners[1].y));
    printf("%zu %zu %zu\n", sizeof(struct spaced), _Alignof(struct spaced),
           offsetof(struct spaced, third));
    shapes();
    packed();
    flexible();

    struct page original = {{[0] = 1, [40] = 2, [79] = 3}}, copy = original;
    original.words[79] = 9;
    printf("%d %d %d %d\n", copy.words[0], copy.words[40], copy.words[78], copy.words[79]);
    return 0;
}
