// Moves bodies under gravity: floating point over a global array of structs.
#include <math.h>
#include <stdio.h>

#define BODIES 5

struct body {
    double position[3], velocity[3], mass;
};

static struct body bodies[BODIES] = {
    {{0, 0, 0}, {0, -0.02, 0}, 40},
    {{1, 0, 0.1}, {0, 6.3, 0}, 0.1},
    {{0, -2.5, 0}, {4, 0, 0.3}, 0.05},
    {{-5, 0.5, -0.2}, {-0.2, -2.8, 0}, 0.3},
    {{3, 9, 1}, {-1.9, 0.7, 0.1}, 0.02},
};

static double separation(const struct body *a, const struct body *b, double offset[3]) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = a->position[axis] - b->position[axis];
        squared += offset[axis] * offset[axis];
    }
    return sqrt(squared);
}

void advance(double dt) {
    for (int i = 0; i < BODIES; i++) {
        for (int j = i + 1; j < BODIES; j++) {
            double offset[3];
            double distance = separation(&bodies[i], &bodies[j], offset);
            double pull = dt / (distance * distance * distance);
            for (int axis = 0; axis < 3; axis++) {
                bodies[i].velocity[axis] -= offset[axis] * bodies[j].mass * pull;
                bodies[j].velocity[axis] += offset[axis] * bodies[i].mass * pull;
            }
        }
    }
    for (int i = 0; i < BODIES; i++)
        for (int axis = 0; axis < 3; axis++)
            bodies[i].position[axis] += dt * bodies[i].velocity[axis];
}

double energy(void) {
    double total = 0, offset[3];
    for (int i = 0; i < BODIES; i++) {
        const double *v = bodies[i].velocity;
        total += bodies[i].mass * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) / 2;
        for (int j = i + 1; j < BODIES; j++)
            total -= bodies[i].mass * bodies[j].mass / separation(&bodies[i], &bodies[j], offset);
    }
    return total;
}

int main(void) {
    double before = energy();
    for (int step = 0; step < 12; step++)
        advance(0.01);
    printf("%.12f %.12f\n", before, energy());
    return 0;
}
