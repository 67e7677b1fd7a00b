// Compresses text by references to earlier matches, found through hash chains, and expands it again.
#include <stdio.h>
#include <string.h>

enum { MIN_MATCH = 3, MAX_MATCH = 18, BUCKETS = 64, CAPACITY = 512, REFERENCE = 0x80 };

static const char text[] =
    "a pass maps valid code to valid code, and so every order of passes is a legal order. "
    "the sweep walks a graph of programs, and every edge of the graph is a pass. "
    "two orders that give the same program meet, and the sweep checks that program once. "
    "a wrong edge names the pass, and the order of passes that leads to the wrong program.";

static short newest[BUCKETS], older[CAPACITY];

static int bucket(const unsigned char *at) {
    return (at[0] * 31 + at[1] * 7 + at[2]) % BUCKETS;
}

static void remember(const unsigned char *input, int position) {
    int index = bucket(input + position);
    older[position] = newest[index];
    newest[index] = position;
}

static int longest_match(const unsigned char *input, int position, int size, int *distance) {
    int best = 0, limit = size - position < MAX_MATCH ? size - position : MAX_MATCH;
    for (int start = newest[bucket(input + position)]; start >= 0; start = older[start]) {
        int length = 0;
        while (length < limit && input[start + length] == input[position + length])
            length++;
        if (length > best) {
            best = length;
            *distance = position - start;
        }
    }
    return best;
}

int compress(const unsigned char *input, int size, unsigned char *output) {
    unsigned char *out = output;
    for (int i = 0; i < BUCKETS; i++)
        newest[i] = -1;
    for (int position = 0; position < size;) {
        int distance = 0, length = 0;
        if (position + MIN_MATCH <= size)
            length = longest_match(input, position, size, &distance);
        if (length >= MIN_MATCH) {
            *out++ = REFERENCE | (length - MIN_MATCH) << 3 | distance >> 8;
            *out++ = distance & 0xff;
        } else {
            *out++ = input[position];
            length = 1;
        }
        for (; length > 0; length--, position++)
            if (position + MIN_MATCH <= size)
                remember(input, position);
    }
    return out - output;
}

int expand(const unsigned char *input, int size, unsigned char *output) {
    int written = 0;
    for (int i = 0; i < size; i++) {
        int code = input[i];
        if (code < REFERENCE) {
            output[written++] = code;
            continue;
        }
        int distance = (code & 7) << 8 | input[++i];
        for (int left = (code >> 3 & 15) + MIN_MATCH; left > 0; left--, written++)
            output[written] = output[written - distance];
    }
    return written;
}

int main(void) {
    unsigned char packed[CAPACITY], restored[CAPACITY];
    int size = sizeof text - 1;
    int packed_size = compress((const unsigned char *)text, size, packed);
    int same = expand(packed, packed_size, restored) == size && !memcmp(text, restored, size);
    printf("%d to %d bytes, %s\n", size, packed_size, same ? "restored" : "damaged");
    return !same;
}
