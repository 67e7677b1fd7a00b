// Every kind of loop and jump, with loops that run no times and counters read after the end.
#include <stdio.h>

static int collatz_steps(long n) {
    int steps = 0;
    while (n != 1) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        steps++;
    }
    return steps;
}

static int digits(unsigned n) {
    int count = 0;
    do
        count++;
    while (n /= 10);
    return count;
}

static int sum_between(int low, int high) {
    int sum = 0, i;
    for (i = low; i < high; i++) {
        if (i % 3 == 0)
            continue;
        if (sum > 100)
            break;
        sum += i;
    }
    return sum * 100 + i;
}

static int first_triple(int limit) {
    int a, b, c;
    for (c = 1; c <= limit; c++)
        for (b = 1; b < c; b++)
            for (a = 1; a < b; a++)
                if (a * a + b * b == c * c)
                    goto found;
    return -1;
found:
    return a * 100 + b * 10 + c;
}

// The loop has two entries, so it is not a natural loop.
static int two_entries(int n) {
    int total = 0;
    if (n & 1)
        goto odd;
even:
    total += n--;
odd:
    total *= 2;
    if (--n > 0)
        goto even;
    return total;
}

static int rotate(int turns) {
    int a = 1, b = 2, c = 3;
    for (;;) {
        if (turns-- == 0)
            return a * 100 + b * 10 + c;
        int first = a;
        a = b;
        b = c;
        c = first;
    }
}

static char grade(int score) {
    if (score >= 50)
        if (score >= 90)
            return 'A';
        else
            return 'C';
    else if (score < 0)
        ;
    else
        return 'F';
    return '?';
}

int main(void) {
    printf("%d %d\n", collatz_steps(1), collatz_steps(27));
    printf("%d %d\n", digits(0), digits(4000000000u));
    printf("%d %d %d\n", sum_between(5, 5), sum_between(4, 5), sum_between(1, 40));
    printf("%d %d\n", first_triple(4), first_triple(9));
    printf("%d %d\n", two_entries(6), two_entries(7));
    printf("%d %d %d\n", rotate(0), rotate(1), rotate(5));
    printf("%c%c%c%c\n", grade(95), grade(60), grade(3), grade(-1));

    int x = 1, odd = 0;
    {
        int x = 2;
        for (int x = 3; x < 4; x++)
            printf("%d ", x);
        printf("%d ", x);
    }
    do {
        if (x % 2 == 0)
            continue;
        odd += x;
    } while (++x < 8);
    printf("%d %d\n", x, odd);
}
