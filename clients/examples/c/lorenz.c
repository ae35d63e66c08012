/* Carries a cloud of points along the Lorenz flow, from an array of structs.
 * Usage: lorenz [HOST:PORT [PICTURE.png]] */
#include <spritecast.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 30000, STEPS = 200, SUBSTEPS = 10 };

typedef struct {
    double x, y, z;
    float speed_squared;
} particle;

static particle particles[COUNT];

static void advance(particle *p, double dt) {
    double dx = 10 * (p->y - p->x);
    double dy = p->x * (28 - p->z) - p->y;
    double dz = p->x * p->y - 8.0 / 3 * p->z;
    *p = (particle){p->x + dx * dt, p->y + dy * dt, p->z + dz * dt,
                    (float)(dx * dx + dy * dy + dz * dz)};
}

static void check(scast_status status) {
    if (status != SCAST_OK) {
        (void)fprintf(stderr, "lorenz: %s\n", scast_error());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    particle seed = {1, 1, 20, 0};
    for (int i = 0; i < COUNT; i++) {
        advance(&seed, 0.003);
        particles[i] = seed;
    }

    scast_client *scene = scast_connect(&(scast_options){.address = argc > 1 ? argv[1] : NULL});
    check(scene ? SCAST_OK : SCAST_DISCONNECTED);
    scast_object cloud = {
        .id = "lorenz",
        .count = COUNT,
        .position = {.data = &particles->x, .type = SCAST_F64, .stride = sizeof(particle)},
        .value = {.data = &particles->speed_squared, .type = SCAST_F32, .stride = sizeof(particle)},
        .style = SCAST_ARGS(scast_number("size", 0.3), scast_text("shape", "sphere"),
                            scast_text("colormap", "plasma"),
                            scast_vector("range", 2, (double[]){0, 25000})),
    };
    check(scast_create(scene, &cloud));
    check(scast_call(scene, "camera",
                     SCAST_ARGS(scast_vector("position", 3, (double[]){40, -52, 30}),
                                scast_vector("target", 3, (double[]){0, 0, 25}),
                                scast_vector("up", 3, (double[]){0, 0, 1}))));

    cloud.style = NULL;
    for (int step = 0; step < STEPS; step++) {
        for (int k = 0; k < SUBSTEPS; k++)
            for (int i = 0; i < COUNT; i++)
                advance(&particles[i], 0.002);
        check(scast_update(scene, &cloud));
        check(scast_send(scene, "step", NULL));
    }

    if (argc > 2)
        check(scast_screenshot(scene, argv[2], SCAST_ARGS(scast_number("supersample", 2))));
    check(scast_close(scene));
    return EXIT_SUCCESS;
}
