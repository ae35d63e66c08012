#include "renderer/gl/self_test.h"

#include "base/color.h"
#include "renderer/gl/test_scene.h"
#include "renderer/planner.h"

#include <stdlib.h>

enum { WIDTH = 64, HEIGHT = 48, MANY = 1200, FEW = 40 };
// Rounding may change a channel a little, and flip a few pixels on edges.
enum { MOST_DIFFERENCE = 6, MOST_WRONG_PIXELS = 30 };

// Small opaque discs and spheres, long opaque bars, and alpha spheres that are translucent or
// solid: each is drawn in a way of its own.
static Frame *create_scene(void) {
    const TestObject objects[] = {
        {MANY, CHUNK_F4, {.size = {3, 3}, .opacity = 1}},
        {MANY + 1, CHUNK_F4, {.size = {17, 1}, .opacity = 1, .shape = SHAPE_SQUARE}},
        {MANY + 2, CHUNK_F4, {.size = {5, 5}, .opacity = 1, .shape = SHAPE_SPHERE}},
        {FEW, CHUNK_F8, {.size = {17, 17}, .opacity = 0.7, .shape = SHAPE_SPHERE}},
        {FEW / 4,
         CHUNK_F4,
         {.size = {9, 9}, .opacity = 1, .shape = SHAPE_SPHERE, .blend = BLEND_ALPHA}}};
    return test_scene_create(WIDTH, HEIGHT, objects, COUNT_OF(objects));
}

static bool alike(const Image *a, const Image *b) {
    int wrong = 0;
    for (size_t i = 0; i < image_area(a); i++) {
        int most = 0;
        for (int channel = 0; channel < 4; channel++) {
            int own = (int)color_channel(a->pixels[i], channel);
            most = MAX(most, abs(own - (int)color_channel(b->pixels[i], channel)));
        }
        wrong += most > MOST_DIFFERENCE;
    }
    return wrong <= MOST_WRONG_PIXELS;
}

bool self_test(Backend *backend) {
    bool over_budget = mem_allow_over_budget(true);
    Frame *frame = create_scene();
    Backend *cpu = cpu_backend_create(1);
    Plan plan = {0};
    RenderJob expected = {.drawing = {.frame = frame, .supersample = 1}};
    RenderJob actual = {.drawing = expected.drawing};
    bool ok = frame && cpu && plan_build(&plan, &expected.drawing, NULL) &&
              test_scene_draw(cpu, &plan, &expected) && test_scene_draw(backend, &plan, &actual) &&
              alike(&expected.image, &actual.image);
    render_job_release_outputs(&expected);
    render_job_release_outputs(&actual);
    plan_finish(&plan);
    if (cpu)
        cpu->destroy(cpu);
    mem_release(frame);
    mem_allow_over_budget(over_budget);
    return ok;
}
