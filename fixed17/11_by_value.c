// Structures as arguments and results, in each of the ways that LP64D passes them.
#include <stdio.h>

typedef struct { char r, g, b; } Colour;                // part of one integer register
typedef struct { int x, y, z; } Cell;                   // two integer registers
typedef struct { double re, im; } Complex;              // two float registers
typedef struct { struct { float at[2]; } end; } Segment; // the same, once flattened
typedef struct { short id; float weight; } Edge;        // one register of each kind
typedef union { double real; long bits; } Either;       // a union is never flattened
typedef struct { long rows[2][2]; } Matrix;             // by reference

static Colour invert(Colour c) {
    return (Colour){~c.r, ~c.g, ~c.b};
}

static Cell cross(Cell a, Cell b) {
    Cell product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

static Complex multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static Segment stretch(Segment s, float factor) {
    s.end.at[1] = s.end.at[0] + (s.end.at[1] - s.end.at[0]) * factor;
    return s;
}

static Edge lighter(Edge a, Edge b) {
    return a.weight < b.weight ? a : b;
}

static Either next_up(Either value) {
    value.bits++;
    return value;
}

static Matrix times(Matrix a, Matrix b) {
    Matrix product = {0};
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            for (int k = 0; k < 2; k++)
                product.rows[i][j] += a.rows[i][k] * b.rows[k][j];
    a.rows[0][0] = 0; // The caller's copy must not change.
    return product;
}

static Matrix power(Matrix base, int exponent) {
    if (exponent == 1)
        return base;
    Matrix half = power(times(base, base), exponent / 2);
    return exponent % 2 ? times(half, base) : half;
}

// `split` gets the last register and the first stack slot; the rest follow it on the stack.
static double crowded(Cell a, Cell b, Cell c, long d, Cell split, Edge e, Matrix f, Colour g) {
    return a.x + b.y + c.z + d + split.x * split.z + e.id * e.weight + f.rows[1][0] + g.b;
}

// One float register is left for `e`, which needs two, so it takes integer registers.
static double out_of_floats(Complex a, Complex b, Complex c, double d, Complex e, Edge f) {
    return a.re + b.im + c.re + d + e.re * e.im + f.weight * f.id;
}

int main(void) {
    Colour colour = invert((Colour){1, 128, 250});
    printf("%d %d %d\n", colour.r, colour.g, colour.b);

    Cell cell = {1, -2, 3};
    cell = cross(cell, cross(cell, (Cell){4, 5, -6}));
    printf("%d %d %d\n", cell.x, cell.y, cell.z);

    Complex z = {0.5, -1.25};
    for (int i = 0; i < 3; i++)
        z = multiply(z, z);
    printf("%.6f %.6f\n", z.re, z.im);

    Edge edge = lighter((Edge){1, 2.5f}, (Edge){-2, 0.75f});
    printf("%d %.2f %.2f\n", edge.id, edge.weight, stretch((Segment){{{1, 3}}}, 2.5f).end.at[1]);
    printf("%.17g\n", next_up((Either){1.0}).real);

    Matrix step = {{{1, 1}, {1, 0}}};
    printf("%ld %ld\n", power(step, 45).rows[0][1], step.rows[0][0]);
    printf("%.2f\n", crowded(cell, cell, cell, 4, (Cell){7, 8, 9}, edge, step, colour));
    printf("%.4f\n", out_of_floats(z, z, z, 1, (Complex){3, 4}, edge));
    return 0;
}
