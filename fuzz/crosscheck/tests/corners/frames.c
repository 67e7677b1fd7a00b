// Objects aligned more strictly than the stack, long copies of each alignment, and empty structs.
#include <stdint.h>
#include <stdio.h>

struct __attribute__((aligned(64))) line { long first; char rest[9]; };
struct __attribute__((aligned(32))) sparse { float x; char tag; };
struct bytes { char at[131]; };
struct halves { short at[67]; };
struct words { long at[300]; char last; };
struct empty {};
struct hollow { struct empty none[4]; float x; int zero[0]; double y; };

static struct line advance(struct line line, struct sparse by) {
    line.first += by.x + by.tag;
    line.rest[8]++;
    return line;
}

static struct sparse make_sparse(int n) {
    return (struct sparse){n * 2, n};
}

static struct words stamp(struct bytes bytes, struct halves halves, struct words words) {
    words.at[299] += bytes.at[130] + halves.at[66];
    return words;
}

static struct hollow swap(struct empty before, struct hollow h, struct empty after, int n) {
    return (struct hollow){.x = h.y + n, .y = h.x};
}

static int misalignment(int depth) {
    _Alignas(4096) char page[3] = {1, 2, 3};
    _Alignas(32) int number = depth;
    number += page[2];
    int wrong = (uintptr_t)page % 4096 + (uintptr_t)&number % 32 + (number != depth + 3);
    return depth ? wrong + misalignment(depth - 1) : wrong;
}

int main(void) {
    struct line line = {5, "abcdefghi"};
    line = advance(advance(line, make_sparse(1)), make_sparse(10));
    printf("%ld %.9s %d\n", line.first, line.rest, misalignment(3));

    struct bytes bytes = {{[0] = 1, [129] = 2, [130] = 3}}, other_bytes;
    struct halves halves = {{[65] = 4, [66] = 5}};
    struct words words = {{[0] = 6, [299] = 7}, 8};
    other_bytes = bytes = bytes;
    words = line.first ? stamp(other_bytes, halves, words) : words;
    printf("%d %d %ld %ld %ld %d\n", other_bytes.at[128], other_bytes.at[129], words.at[0],
           words.at[298], words.at[299], words.last);

    struct empty empty = {};
    struct hollow hollow = swap(empty, (struct hollow){.x = 1.5f, .y = 2}, empty, 3);
    printf("%g %g\n", hollow.x, hollow.y);
    return 0;
}
