// A Fibonacci number by plain recursion: nearly all of the time goes to calls.
#include <stdio.h>

int fib(int n) {
    if (n < 2)
        return n;
    return fib(n - 1) + fib(n - 2);
}

int main(void) {
    printf("%d\n", fib(14));
    return 0;
}
