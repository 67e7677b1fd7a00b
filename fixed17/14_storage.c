// Globals and static locals, initialisers of every form, compound literals, and volatile objects.
#include <stdio.h>

enum level { LOW = -1, MIDDLE, HIGH = 1 << 4, LEVELS = 3 };

struct setting {
    const char *name;
    int limits[3];
    struct {
        float gain;
        enum level level;
    } tuning;
};

struct link {
    const struct link *next;
    int value;
};

extern int tentative;
int tentative;
int tentative = 6 * 7;
long zeros[600];
const double ratio = 1.0 / 8 + HIGH;
short primes[] = {2, 3, 5, [6] = 17, 19, [3] = 7};
short *middle = &primes[2] + 1;
const char *const words[] = {"zero", "one", &"twenty-two"[7]};
int *literal = (int[]){10, 20, 30};
static const struct link ring[] = {{ring + 1, 1}, {&ring[2], 2}, {ring, 3}};
static _Alignas(64) unsigned char aligned[3] = {1, 2};
static volatile unsigned port = 1;

struct setting settings[LEVELS] = {
    {"braces", {1, 2}, {0.5f, LOW}},
    "elided", 3, 4, 5, 1.5f, HIGH,
    [2].tuning.level = MIDDLE, [2].name = "designated", [2].limits[1] = 6, 7,
};

static int ticket(void) {
    static int issued = 100;
    static int *counter = &issued;
    return ++*counter;
}

static void show(const struct setting *s) {
    printf("%s %d %d %d %.1f %d\n", s->name, s->limits[0], s->limits[1], s->limits[2],
           s->tuning.gain, s->tuning.level);
}

static int fresh_each_time(void) {
    int total = 0;
    for (int i = 0; i < 4; i++) {
        int counts[5] = {i};
        int *pair = (int[2]){[1] = i};
        counts[4] += 2;
        pair[0] += 3;
        total = total * 10 + counts[0] + counts[4] + pair[0] - pair[1] / 2;
    }
    return total;
}

int main(void) {
    zeros[599] = tentative;
    printf("%ld %ld %.3f %zu\n", zeros[0], zeros[599], ratio, sizeof primes / sizeof *primes);
    printf("%d %d %d %s %d\n", *middle, middle[1], middle[4], words[2], ++literal[1]);
    printf("%d %d %zu\n", ring->next->next->next->value, aligned[1] + aligned[2], sizeof aligned);
    for (int i = 0; i < LEVELS; i++)
        show(&settings[i]);

    int first = ticket();
    struct setting local = {.tuning = {.level = HIGH}, .limits = {first, ticket()}, .name = "local"};
    show(&local);
    show(&(struct setting){words[1], .tuning.gain = first / 2.0f});
    printf("%d\n", fresh_each_time());

    volatile short spins = 0;
    register int reads = 0;
    auto unsigned seen = 0;
    while (spins++ < 5) {
        port = port << 7 | 1;
        seen ^= port;
        reads++;
    }
    printf("%x %d %d\n", seen, spins, reads);
    return 0;
}
