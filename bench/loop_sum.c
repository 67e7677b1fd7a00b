// Adds up the first integers in one tight loop.
#include <stdio.h>

int main(void) {
    int sum = 0;
    for (int i = 1; i <= 200; i++)
        sum = sum + i;
    printf("%d\n", sum);
    return 0;
}
