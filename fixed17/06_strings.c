// String and character literals, wide ones too, with <string.h>, <ctype.h> and formatted output.
#include <ctype.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static void capitalise(char *text) {
    for (int starts_word = 1; *text; text++) {
        *text = starts_word ? toupper(*text) : tolower(*text);
        starts_word = !isalnum(*text);
    }
}

static int sign(int value) {
    return (value > 0) - (value < 0);
}

static void literals(void) {
    char escapes[] = "\a\b\t\n\\\"\'\101\x42\0z";
    for (size_t i = 0; i < sizeof escapes; i++)
        printf("%d ", escapes[i]);
    char exact[3] = "abc", padded[6] = "ab";
    printf("%c %d %c %zu\n", exact[2], padded[5], "xyz"[1], sizeof("con" "cat"));

    const wchar_t *wide = L"aé€" "z";
    printf("%d %d %d %d %zu ", wide[0], wide[1], wide[2], wide[3], sizeof L"ab");
    printf("%x %x %x %zu\n", u"\U0001F600"[1], U"\U0001F600"[0], L'\u00e9', sizeof u8"é");
}

static void library(void) {
    char line[48];
    strcpy(line, "every ORDER");
    strcat(line, ", of 8 passes");
    capitalise(line);
    printf("%s (%zu)\n", line, strlen(line));
    printf("%s|%s|%td\n", strchr(line, 'O'), strrchr(line, 'O'), strstr(line, "8 P") - line);
    printf("%d %d %d\n", sign(strcmp("abc", "abd")), sign(strncmp("abc", "abd", 2)),
           sign(memcmp("\x80", "\x01", 1)));

    memmove(line + 2, line, 5);
    memset(line, '*', 2);
    memcpy(line + 7, "!", 2);
    puts(line);
    strncpy(line, "ab", 4);
    printf("%d %c %zu\n", line[3], line[4], strspn("2024-01", "0123456789"));
}

static void formats(void) {
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d]\n", 42, 42, -42, 42, 42, 7);
    printf("[%#x] [%#o] [%X] [%hhd] [%hu] [%lld]\n", 255, 8, 0xabcu, 200, 70000, -(1LL << 40));
    printf("[%*s] [%-4c] [%.2s] [%%]\n", 6, "right", 'c', "truncated");

    char small[8];
    int needed = snprintf(small, sizeof small, "%s-%d", "value", 12345);
    printf("%s %d ", small, needed);
    sprintf(small, "%03u", 9u);
    fputs(small, stdout);
    putchar('\n');
}

int main(void) {
    literals();
    library();
    formats();
    return 0;
}
