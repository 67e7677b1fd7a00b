// Sorts records by two keys, through a comparison that is passed as a function pointer.
#include <stdio.h>

#define COUNT 60

typedef struct {
    int id;
    short score;
    unsigned char group;
} Record;

typedef int Compare(const Record *, const Record *);

static int by_score(const Record *a, const Record *b) {
    return a->score != b->score ? b->score - a->score : a->id - b->id;
}

static int by_group(const Record *a, const Record *b) {
    return a->group != b->group ? a->group - b->group : by_score(a, b);
}

static void swap(Record *a, Record *b) {
    Record saved = *a;
    *a = *b;
    *b = saved;
}

static void insertion_sort(Record *records, int count, Compare *compare) {
    for (int i = 1; i < count; i++) {
        Record moving = records[i];
        int j = i;
        for (; j > 0 && compare(&moving, &records[j - 1]) < 0; j--)
            records[j] = records[j - 1];
        records[j] = moving;
    }
}

void sort(Record *records, int count, Compare *compare) {
    if (count < 8) {
        insertion_sort(records, count, compare);
        return;
    }
    Record pivot = records[count / 2];
    int low = 0, high = count - 1;
    while (low <= high) {
        while (compare(&records[low], &pivot) < 0)
            low++;
        while (compare(&pivot, &records[high]) < 0)
            high--;
        if (low <= high)
            swap(&records[low++], &records[high--]);
    }
    sort(records, high + 1, compare);
    sort(records + low, count - low, compare);
}

static unsigned fingerprint(const Record *records) {
    unsigned hash = 0;
    for (int i = 0; i < COUNT; i++)
        hash = hash * 33 + records[i].id;
    return hash;
}

int main(void) {
    Record records[COUNT];
    for (int i = 0; i < COUNT; i++)
        records[i] = (Record){i, i * 7919 % 201 - 100, i * i % 5};
    sort(records, COUNT, by_score);
    printf("%d %x\n", records[0].score, fingerprint(records));
    sort(records, COUNT, by_group);
    printf("%d %x\n", records[0].score, fingerprint(records));
    return 0;
}
