// Bounces particles in a box. Each phase reads only a few fields of an array of structs.
#include <stdio.h>
#include <stdlib.h>

#define COUNT 32
#define SIDE 100.0f

struct particle {
    float x, y, dx, dy;
    int bounces;
    short age;
    char alive;
};

struct box {
    float width, height, gravity, damping;
};

static struct particle particles[COUNT];

static void accelerate(const struct box *box) {
    for (int i = 0; i < COUNT; i++)
        particles[i].dy -= box->gravity;
}

static float reflect(float position, float limit) {
    return position < 0 ? -position : 2 * limit - position;
}

static void move(const struct box *box) {
    for (int i = 0; i < COUNT; i++) {
        if (!particles[i].alive)
            continue;
        particles[i].x += particles[i].dx;
        particles[i].y += particles[i].dy;
        if (particles[i].x < 0 || particles[i].x > box->width) {
            particles[i].x = reflect(particles[i].x, box->width);
            particles[i].dx *= -box->damping;
            particles[i].bounces++;
        }
        if (particles[i].y < 0 || particles[i].y > box->height) {
            particles[i].y = reflect(particles[i].y, box->height);
            particles[i].dy *= -box->damping;
            particles[i].bounces++;
        }
    }
}

static int retire(void) {
    int alive = 0;
    for (int i = 0; i < COUNT; i++) {
        if (++particles[i].age > 20 || particles[i].bounces > 3)
            particles[i].alive = 0;
        alive += particles[i].alive;
    }
    return alive;
}

int main(void) {
    struct box *box = malloc(sizeof *box);
    *box = (struct box){SIDE, SIDE / 2, 1.5f, 0.875f};
    for (int i = 0; i < COUNT; i++) {
        particles[i].x = i * 3;
        particles[i].y = i * 11 % 50;
        particles[i].dx = i * 7 % 23 - 11;
        particles[i].dy = i * 5 % 17 - 8;
        particles[i].age = i % 10;
        particles[i].alive = 1;
    }
    int alive = COUNT;
    for (int step = 0; step < 14; step++) {
        accelerate(box);
        move(box);
        alive = retire();
    }
    free(box);

    float height = 0;
    for (int i = 0; i < COUNT; i++)
        height += particles[i].y;
    printf("%d alive, mean height %.4f\n", alive, height / COUNT);
    return 0;
}
