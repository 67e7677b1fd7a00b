// Sorts pseudo-random numbers by exchanging neighbours.
#include <stdio.h>

#define COUNT 24

int main(void) {
    int values[COUNT];
    int seed = 7;
    for (int i = 0; i < COUNT; i++) {
        seed = (seed * 75 + 74) % 65537;
        values[i] = seed % 1000;
    }

    for (int i = 0; i < COUNT - 1; i++) {
        for (int j = 0; j < COUNT - 1 - i; j++) {
            if (values[j] > values[j + 1]) {
                int larger = values[j];
                values[j] = values[j + 1];
                values[j + 1] = larger;
            }
        }
    }

    int weighted = 0;
    for (int i = 0; i < COUNT; i++)
        weighted += values[i] * (i + 1);
    printf("%d %d %d\n", values[0], values[COUNT - 1], weighted);
    return 0;
}
