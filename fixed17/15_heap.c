// Reads numbers and words from standard input into structures on the heap.
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *children[2];
    int count;
    char *word;
};

static void insert(struct node **place, const char *word) {
    while (*place) {
        int order = strcmp(word, (*place)->word);
        if (order == 0) {
            (*place)->count++;
            return;
        }
        place = &(*place)->children[order > 0];
    }
    struct node *node = malloc(sizeof *node);
    assert(node != NULL);
    *node = (struct node){.count = 1, .word = strcpy(malloc(strlen(word) + 1), word)};
    *place = node;
}

static void print_and_free(struct node *node) {
    if (!node)
        return;
    print_and_free(node->children[0]);
    printf("%s:%d ", node->word, node->count);
    print_and_free(node->children[1]);
    free(node->word);
    free(node);
}

static void count_words(void) {
    struct node *root = NULL;
    char word[16];
    size_t length = 0;
    for (int c; (c = getchar()) != EOF;) {
        if (isalpha(c) && length + 1 < sizeof word) {
            word[length++] = tolower(c);
        } else if (length > 0) {
            word[length] = '\0';
            insert(&root, word);
            length = 0;
        }
    }
    print_and_free(root);
    putchar('\n');
}

static void running_totals(char *line) {
    size_t count = 1, capacity = 2;
    long *totals = calloc(capacity, sizeof *totals);
    for (char *end;; line = end) {
        long value = strtol(line, &end, 0);
        if (end == line)
            break;
        if (count == capacity)
            totals = realloc(totals, (capacity *= 2) * sizeof *totals);
        totals[count] = totals[count - 1] + value;
        count++;
    }
    while (count--)
        printf("%ld%c", totals[count], count ? ' ' : '\n');
    free(totals);
}

int main(void) {
    int number;
    double real;
    char name[8], line[64];
    if (scanf("%d %lf %7s ", &number, &real, name) != 3 || !fgets(line, sizeof line, stdin))
        return EXIT_FAILURE;
    printf("%d %.2f %s\n", abs(number), real, name);
    running_totals(line);
    count_words();
    return EXIT_SUCCESS;
}
