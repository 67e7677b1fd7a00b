// Finds an area twice: by Simpson's rule over a function given as a pointer, and by counting points.
#include <math.h>
#include <stdio.h>

#define RADIUS 40

static double circle(double x) {
    return sqrt(1 - x * x);
}

static double simpson(double (*f)(double), double from, double to, int strips) {
    double width = (to - from) / strips;
    double sum = f(from) + f(to);
    for (int i = 1; i < strips; i++)
        sum += (i % 2 ? 4 : 2) * f(from + i * width);
    return sum * width / 3;
}

static int points_inside(int radius) {
    int inside = 0;
    for (int x = 0; x < radius; x++)
        for (int y = 0; y < radius; y++)
            if (x * x + y * y < radius * radius)
                inside++;
    return inside;
}

int main(void) {
    for (int strips = 4; strips <= 256; strips *= 4)
        printf("%d strips: %.6f\n", strips, 4 * simpson(circle, 0, 1, strips));
    printf("%d points: %.6f\n", RADIUS * RADIUS, 4.0 * points_inside(RADIUS) / (RADIUS * RADIUS));
    return 0;
}
