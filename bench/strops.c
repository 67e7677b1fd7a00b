// Measures, copies, reverses and compares strings, a byte at a time.
#include <stdio.h>

int length(const char *text) {
    int count = 0;
    while (text[count] != '\0')
        count++;
    return count;
}

void copy(char *to, const char *from) {
    int i = 0;
    while (from[i] != '\0') {
        to[i] = from[i];
        i++;
    }
    to[i] = '\0';
}

void reverse(char *text) {
    for (int left = 0, right = length(text) - 1; left < right; left++, right--) {
        char saved = text[left];
        text[left] = text[right];
        text[right] = saved;
    }
}

int compare(const char *a, const char *b) {
    while (*a != '\0' && *a == *b) {
        a++;
        b++;
    }
    return *a - *b;
}

int main(void) {
    const char *text = "the order of the passes decides the result";
    char buffer[64];
    int total = 0;
    for (int start = 0; start < 10; start++) {
        copy(buffer, text + start);
        reverse(buffer);
        total += length(buffer) + compare(buffer, text);
    }
    printf("%s %d\n", buffer, total);
    return 0;
}
