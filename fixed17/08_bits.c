// Bit-fields, unions, and the built-in functions that count and reorder bits.
#include <stdint.h>
#include <stdio.h>

struct instruction {
    unsigned opcode : 7;
    unsigned rd : 5;
    unsigned funct3 : 3;
    unsigned rs1 : 5;
    signed immediate : 12;
};

struct mixed {
    _Bool ready : 1;
    signed int sign : 1;
    int : 3;
    unsigned small : 4;
    char between;
    unsigned : 0;
    unsigned whole : 32;
    long wide : 40;
    unsigned long rest : 24;
};

struct __attribute__((packed)) straddling {
    unsigned low : 5;
    int middle : 30;
    unsigned long high : 63;
};

union word {
    uint32_t bits;
    float real;
    uint8_t bytes[4];
    struct instruction instruction;
};

struct value {
    enum { INTEGER, REAL } kind : 2;
    union {
        long integer;
        double real;
    };
};

static struct mixed initialised = {1, -1, 9, 'x', 0xfedcba98, -5, 0xabcdef};

static void show(const struct mixed *m) {
    printf("%d %d %d %c %lx %ld %x\n", m->ready, m->sign, m->small, m->between,
           (unsigned long)m->whole, (long)m->wide, (unsigned)m->rest);
}

static double as_real(struct value value) {
    return value.kind == INTEGER ? value.integer : value.real;
}

static void count_bits(unsigned word, unsigned long wide) {
    printf("%d %d %d ", __builtin_popcount(word), __builtin_clz(word), __builtin_ctz(word));
    printf("%d %d %d ", __builtin_popcountl(wide), __builtin_clzl(wide), __builtin_ctzl(wide));
    printf("%x %lx\n", __builtin_bswap32(word), (unsigned long)__builtin_bswap64(wide));
}

int main(void) {
    union word word = {0xff010113};
    struct instruction *decoded = &word.instruction;
    printf("%d %d %d %d\n", decoded->opcode, decoded->rd, decoded->rs1, decoded->immediate);
    decoded->immediate *= -3;
    decoded->rd += 31;
    printf("%x %x\n", word.bits, word.bytes[3]);
    word.real = -1.5f;
    word.bytes[3] &= 0x7f;
    printf("%x %.1f\n", word.bits, word.real);

    struct mixed local = {.small = 15, .between = 'y', .wide = 1L << 38};
    show(&initialised);
    show(&local);
    int old = local.small++;
    int stored = local.small = 0x35;
    local.ready = 4;
    local.sign = old & 1 ? -1 : 0;
    local.whole--;
    local.wide = -(long)local.wide;
    local.rest = ~0u;
    show(&local);
    printf("%d %d %d %zu\n", old, stored, local.small - 6 < 0, sizeof local);

    struct straddling packed = {17, -123456789, 0x7edcba9876543210};
    packed.middle /= 10;
    packed.high = (unsigned long)packed.high + 0xf;
    printf("%d %d %lx %zu\n", packed.low, packed.middle, (unsigned long)packed.high, sizeof packed);

    struct value values[] = {{INTEGER, {3}}, {REAL, .real = 0.25}};
    printf("%.2f\n", as_real(values[0]) + as_real(values[1]));
    count_bits(0x80000100, 0x00f0000000000000);
    count_bits(1, -2);
    return 0;
}
