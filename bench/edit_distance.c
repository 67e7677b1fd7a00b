// Finds the nearest word by dynamic programming, with a small row on the heap for each comparison.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LENGTH 15

static const char *const dictionary[] = {
    "allocate", "branch", "constant", "dominator", "liveness", "register", "schedule", "spill",
};

static int smaller(int a, int b) {
    return a < b ? a : b;
}

int edit_distance(const char *from, const char *to) {
    int columns = strlen(to);
    int *row = malloc((MAX_LENGTH + 1) * sizeof *row);
    for (int j = 0; j <= columns; j++)
        row[j] = j;
    for (int i = 0; from[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= columns; j++) {
            int replaced = diagonal + (from[i] != to[j - 1]);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    int distance = row[columns];
    free(row);
    return distance;
}

static void suggest(const char *typed) {
    size_t nearest = 0;
    int least = MAX_LENGTH + 1;
    for (size_t i = 0; i < sizeof dictionary / sizeof *dictionary; i++) {
        int distance = edit_distance(typed, dictionary[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    printf("%s: %s (%d)\n", typed, dictionary[nearest], least);
}

int main(void) {
    suggest("regsiter");
    suggest("brunch");
    suggest("skedule");
    return 0;
}
