// A ray tracer: spheres, a box, a cylinder and a chequered floor, with shadows and reflections.
//
// It writes a PPM image. Standard input may give the width and height; otherwise they are WIDTH and
// HEIGHT. Of the maths library it calls only sqrt, fabs and floor, which are exact or exactly
// rounded, so every correct compiler gives the same bytes.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#ifndef WIDTH
#define WIDTH 8
#endif
#ifndef HEIGHT
#define HEIGHT 6
#endif

#define MAX_BOUNCES 3
#define EPSILON 1e-6
#define FAR 1e9
#define LENGTH(array) (int)(sizeof(array) / sizeof *(array))

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector origin, direction;
} Ray;

typedef struct {
    Vector colour;
    double gloss, mirror;
    bool chequered;
} Material;

typedef struct {
    enum { SPHERE, FLOOR, BOX, CYLINDER } shape;
    Vector centre;
    Vector extent; // half the size along each axis; x is the radius of a round shape
    Material material;
} Surface;

typedef struct {
    Vector position, colour;
} Light;

typedef struct {
    const Surface *surface;
    double distance;
} Hit;

static const Surface surfaces[] = {
    {FLOOR, {0, 0, 0}, {0, 0, 0}, {{0.9, 0.9, 0.85}, 0, 0.2, true}},
    {SPHERE, {0, 1, 0.5}, {1, 1, 1}, {{0.3, 0.3, 0.35}, 0.8, 0.7, false}},
    {SPHERE, {-1.1, 0.45, -1.3}, {0.45, 0.45, 0.45}, {{0.9, 0.2, 0.15}, 0.5, 0.1, false}},
    {BOX, {1.9, 0.6, -0.4}, {0.55, 0.6, 0.55}, {{0.2, 0.45, 0.9}, 0.2, 0.15, false}},
    {CYLINDER, {-2.3, 0.9, 0.8}, {0.55, 0.9, 0.55}, {{0.25, 0.75, 0.3}, 0.4, 0, false}},
};

static const Light lights[] = {
    {{-4, 6, -5}, {0.75, 0.7, 0.6}},
    {{5, 4, -3}, {0.25, 0.3, 0.4}},
};

Vector eye = {0.4, 2, -5.5}, target = {0, 0.7, 0};
Vector ambient = {0.1, 0.1, 0.12};

static Vector add(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static Vector subtract(Vector a, Vector b) {
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static Vector scale(Vector v, double factor) {
    return (Vector){v.x * factor, v.y * factor, v.z * factor};
}

static Vector filter(Vector light, Vector colour) {
    return (Vector){light.x * colour.x, light.y * colour.y, light.z * colour.z};
}

static double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static Vector normalize(Vector v) {
    return scale(v, 1 / sqrt(dot(v, v)));
}

static Vector reflect(Vector direction, Vector normal) {
    return subtract(direction, scale(normal, 2 * dot(direction, normal)));
}

// The part of a ray that is inside a shape. It is empty if it leaves before it enters.
typedef struct {
    double enters, leaves;
} Span;

static const Span MISS = {FAR, -FAR};

static Span overlap(Span a, Span b) {
    return (Span){a.enters > b.enters ? a.enters : b.enters, a.leaves < b.leaves ? a.leaves : b.leaves};
}

static Span inside_slab(double origin, double direction, double half_width) {
    if (fabs(direction) < EPSILON)
        return fabs(origin) < half_width ? (Span){-FAR, FAR} : MISS;
    double middle = -origin / direction, reach = half_width / fabs(direction);
    return (Span){middle - reach, middle + reach};
}

static Span inside_radius(Vector origin, Vector direction, double radius) {
    double a = dot(direction, direction), b = dot(origin, direction);
    double discriminant = b * b - a * (dot(origin, origin) - radius * radius);
    if (discriminant <= 0)
        return MISS;
    double root = sqrt(discriminant);
    return (Span){(-b - root) / a, (-b + root) / a};
}

static Vector level(Vector v) {
    return (Vector){v.x, 0, v.z};
}

static double distance_to(const Surface *surface, Ray ray) {
    Vector origin = subtract(ray.origin, surface->centre), extent = surface->extent;
    Span span;
    switch (surface->shape) {
    case FLOOR:
        return ray.direction.y < -EPSILON ? -origin.y / ray.direction.y : FAR;
    case SPHERE:
        span = inside_radius(origin, ray.direction, extent.x);
        break;
    case BOX:
        span = overlap(inside_slab(origin.x, ray.direction.x, extent.x),
                       overlap(inside_slab(origin.y, ray.direction.y, extent.y),
                               inside_slab(origin.z, ray.direction.z, extent.z)));
        break;
    default:
        span = overlap(inside_radius(level(origin), level(ray.direction), extent.x),
                       inside_slab(origin.y, ray.direction.y, extent.y));
    }
    return span.enters < span.leaves ? span.enters : FAR;
}

static double face(double offset, double half_width) {
    return fabs(offset) < half_width - EPSILON ? 0 : offset;
}

static Vector normal_at(const Surface *surface, Vector point) {
    Vector offset = subtract(point, surface->centre), extent = surface->extent;
    switch (surface->shape) {
    case FLOOR:
        return (Vector){0, 1, 0};
    case BOX:
        offset = (Vector){face(offset.x, extent.x), face(offset.y, extent.y), face(offset.z, extent.z)};
        break;
    case CYLINDER:
        offset = face(offset.y, extent.y) ? (Vector){0, offset.y, 0} : level(offset);
        break;
    default:
        break;
    }
    return normalize(offset);
}

static Hit nearest_hit(Ray ray, double limit) {
    Hit hit = {NULL, limit};
    for (int i = 0; i < LENGTH(surfaces); i++) {
        double distance = distance_to(&surfaces[i], ray);
        if (distance > EPSILON && distance < hit.distance)
            hit = (Hit){&surfaces[i], distance};
    }
    return hit;
}

static Vector colour_at(const Material *material, Vector point) {
    if (material->chequered && ((long)floor(point.x) + (long)floor(point.z)) % 2 != 0)
        return scale(material->colour, 0.3);
    return material->colour;
}

static Vector shade(const Material *material, Vector point, Vector normal, Vector mirrored) {
    Vector colour = colour_at(material, point), total = filter(ambient, colour);
    for (int i = 0; i < LENGTH(lights); i++) {
        Vector towards = subtract(lights[i].position, point);
        double distance = sqrt(dot(towards, towards));
        towards = scale(towards, 1 / distance);
        double facing = dot(normal, towards);
        if (facing <= 0 || nearest_hit((Ray){point, towards}, distance).surface)
            continue;
        total = add(total, scale(filter(lights[i].colour, colour), facing));

        double highlight = dot(mirrored, towards);
        if (highlight > 0) {
            for (int squarings = 0; squarings < 5; squarings++)
                highlight *= highlight;
            total = add(total, scale(lights[i].colour, highlight * material->gloss));
        }
    }
    return total;
}

Vector trace(Ray ray, int bounces) {
    Hit hit = nearest_hit(ray, FAR);
    if (!hit.surface)
        return add((Vector){0.55, 0.7, 0.9}, scale((Vector){-0.5, -0.4, -0.1}, ray.direction.y));

    const Material *material = &hit.surface->material;
    Vector point = add(ray.origin, scale(ray.direction, hit.distance));
    Vector normal = normal_at(hit.surface, point), mirrored = reflect(ray.direction, normal);
    Vector colour = shade(material, point, normal, mirrored);
    if (material->mirror > 0 && bounces < MAX_BOUNCES)
        colour = add(colour, scale(trace((Ray){point, mirrored}, bounces + 1), material->mirror));
    return colour;
}

// A square root stands in for the gamma curve.
static int to_byte(double intensity) {
    return intensity >= 1 ? 255 : (int)(sqrt(intensity) * 256);
}

int main(void) {
    int width, height;
    if (scanf("%d %d", &width, &height) != 2) {
        width = WIDTH;
        height = HEIGHT;
    }
    Vector forward = normalize(subtract(target, eye));
    Vector right = normalize(cross((Vector){0, 1, 0}, forward)), up = cross(forward, right);

    printf("P3\n%d %d\n255\n", width, height);
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            double across = (column + 0.5 - width / 2.0) / width;
            double above = (height / 2.0 - row - 0.5) / width;
            Vector direction = add(forward, add(scale(right, across), scale(up, above)));
            Vector colour = trace((Ray){eye, normalize(direction)}, 0);
            printf("%d %d %d\n", to_byte(colour.x), to_byte(colour.y), to_byte(colour.z));
        }
    }
    return 0;
}
