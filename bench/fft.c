// A fast Fourier transform and its inverse, on complex numbers that are passed by value.
#include <math.h>
#include <stdio.h>

#define POINTS 64

typedef struct {
    double re, im;
} Complex;

static Complex add(Complex a, Complex b) {
    return (Complex){a.re + b.re, a.im + b.im};
}

static Complex subtract(Complex a, Complex b) {
    return (Complex){a.re - b.re, a.im - b.im};
}

static Complex multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// The root of unity at half the angle, so that no sine is needed.
static Complex halve_angle(Complex root, double direction) {
    return (Complex){sqrt((1 + root.re) / 2), direction * sqrt((1 - root.re) / 2)};
}

static void reverse_bits(Complex *values, int count) {
    for (int i = 1, reversed = 0; i < count; i++) {
        int bit = count >> 1;
        for (; reversed & bit; bit >>= 1)
            reversed ^= bit;
        reversed |= bit;
        if (i < reversed) {
            Complex saved = values[i];
            values[i] = values[reversed];
            values[reversed] = saved;
        }
    }
}

void transform(Complex *values, int count, double direction) {
    reverse_bits(values, count);
    Complex root = {-1, 0};
    for (int half = 1; half < count; half *= 2) {
        Complex twiddle = {1, 0};
        for (int k = 0; k < half; k++) {
            for (int i = k; i < count; i += 2 * half) {
                Complex odd = multiply(twiddle, values[i + half]);
                values[i + half] = subtract(values[i], odd);
                values[i] = add(values[i], odd);
            }
            twiddle = multiply(twiddle, root);
        }
        root = halve_angle(root, direction);
    }
}

static double sample(int i) {
    return i % 16 < 8 ? 1 + i / 64.0 : -1;
}

int main(void) {
    static Complex signal[POINTS];
    for (int i = 0; i < POINTS; i++)
        signal[i].re = sample(i);
    transform(signal, POINTS, -1);
    printf("%.9f %.9f\n", signal[4].re, signal[4].im);

    transform(signal, POINTS, 1);
    double worst = 0;
    for (int i = 0; i < POINTS; i++) {
        double error = fabs(signal[i].re / POINTS - sample(i));
        worst = error > worst ? error : worst;
    }
    printf("%.3e\n", worst);
    return 0;
}
