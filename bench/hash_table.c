// Counts keys in an open-addressing hash table that grows on the heap.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct entry {
    uint32_t key; // zero marks a free entry
    int count;
};

struct table {
    struct entry *entries;
    size_t capacity, used;
};

static long probes;

static uint64_t fnv1a(uint32_t key) {
    uint64_t hash = 0xcbf29ce484222325;
    for (int i = 0; i < 4; i++) {
        hash = (hash ^ (key & 0xff)) * 0x100000001b3;
        key >>= 8;
    }
    return hash;
}

static struct entry *find(const struct table *table, uint32_t key) {
    size_t mask = table->capacity - 1, index = fnv1a(key) & mask;
    while (table->entries[index].key != 0 && table->entries[index].key != key) {
        index = (index + 1) & mask;
        probes++;
    }
    return &table->entries[index];
}

static void grow(struct table *table) {
    struct table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 8;
    table->entries = calloc(table->capacity, sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key != 0)
            *find(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void table_add(struct table *table, uint32_t key) {
    if (table->used * 4 >= table->capacity * 3)
        grow(table);
    struct entry *entry = find(table, key);
    if (entry->key == 0) {
        entry->key = key;
        table->used++;
    }
    entry->count++;
}

int table_count(const struct table *table, uint32_t key) {
    return find(table, key)->count;
}

int main(void) {
    struct table table = {0};
    uint32_t state = 1;
    for (int i = 0; i < 120; i++) {
        state = state * 1664525 + 1013904223;
        table_add(&table, 1 + (state >> 16) % 90 * 37);
    }
    int repeated = 0;
    for (uint32_t key = 1; key < 60 * 37; key += 37)
        repeated += table_count(&table, key) > 1;
    printf("%zu keys, %d repeated, %ld probes\n", table.used, repeated, probes);
    free(table.entries);
    return 0;
}
