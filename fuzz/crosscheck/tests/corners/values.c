// When a value is read, and jumps out of an expression while its operands wait.
#include <stdio.h>

struct pair { int a, b; };
struct wide { long at[4]; };

static struct pair pair = {1, 2};
static struct wide wide = {{1, 2, 3, 4}};
static int total = 1;

static int bump(void) {
    total += 10;
    return 100;
}

static struct wide reversed(void) {
    return (struct wide){{wide.at[3], wide.at[2], wide.at[1], wide.at[0]}};
}

static long sum(struct pair p, struct wide w) {
    pair.a = wide.at[0] = 0;
    return p.a * 10 + w.at[0];
}

static int leaves_early(int n) {
    int result = 0;
    for (int i = 0; i < n; i++) {
        result += 1000 + i * ({
            if (i == 1)
                continue;
            if (i == 4)
                break;
            if (n == 3 && i == 2)
                goto out;
            (struct pair){i, 7};
        }).b;
    }
    result++;
out:
    return result;
}

static int skips_a_declaration(int n) {
    switch (n) {
        int scratch;
    case 0:
        scratch = 5;
        return scratch;
    default:
        while (n < 3) {
        case -1:
            n += 2;
            continue;
        }
    }
    return n;
}

static int says_nothing(int n) {
    if (n)
        return n;
}

int main(void) {
    total += bump();
    pair = (struct pair){pair.b, pair.a};
    wide = reversed();
    printf("%d %d %ld ", total, pair.a, wide.at[0]);
    printf("%ld\n", sum(pair, (total, wide)));
    printf("%d %d %d %d\n", leaves_early(3), leaves_early(9), skips_a_declaration(0),
           skips_a_declaration(-1));
    says_nothing(0);

    unsigned char byte = 255;
    short half = 32767;
    unsigned word = 0xffffffff;
    _Bool flag = 0;
    float single = 16777216;
    long wrapped = ++byte + (long)(half += 1) + word++;
    flag += 256;
    byte = 0x100000180;
    half = byte -= 2.5;
    single++;
    printf("%ld %d %d %d %u %.1f\n", wrapped, flag, byte, half, word, single);
    return 0;
}
