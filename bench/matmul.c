// Multiplies two square matrices: nested loops and two-dimensional indexing.
#include <stdio.h>

#define SIZE 6

int main(void) {
    int a[SIZE][SIZE], b[SIZE][SIZE], product[SIZE][SIZE];
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE; j++) {
            a[i][j] = i + 2 * j;
            b[i][j] = 3 * i - j;
        }
    }

    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE; j++) {
            int sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum = sum + a[i][k] * b[k][j];
            product[i][j] = sum;
        }
    }

    int checksum = 0;
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            checksum = (checksum * 31 + product[i][j]) % 100003;
    printf("%d\n", checksum);
    return 0;
}
