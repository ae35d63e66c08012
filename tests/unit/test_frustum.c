// Frustum culling works in floats. At any scale and offset, it must keep a box that has one corner
// in view, however far the rest reaches, and drop a small one that is well outside.
#include "check.h"

#include "renderer/frame/camera.h"

enum { WIDTH = 640, HEIGHT = 480 };

static unsigned short state[3] = {1, 2, 3};

static double between(double low, double high) {
    return low + (high - low) * erand48(state);
}

static bool meets(const View *view, double x, double y, double depth, double reach) {
    double point[3];
    Bounds bounds = {BOX_EMPTY, 0};
    view_to_world(view, x, y, depth, point);
    box_include(&bounds.box, point, 0);
    for (int i = 0; i < 3; i++)
        point[i] += between(-reach, reach);
    box_include(&bounds.box, point, 0);
    return frustum_meets(&(Frustum){view, 0, 0, WIDTH, HEIGHT}, &bounds);
}

int main(void) {
    for (int round = 0; round < 100000; round++) {
        const double size = pow(10, between(-200, 200)), offset = size * pow(10, between(0, 8));
        Camera camera = {.up = {0, 1, 0},
                         .fov = pow(10, between(-3, 2)),
                         .height = size,
                         .orthographic = round % 2};
        for (int i = 0; i < 3; i++) {
            camera.target[i] = between(-offset, offset);
            camera.position[i] = camera.target[i] + between(-size, size);
        }
        View view;
        view_init(&view, &camera, WIDTH, HEIGHT);
        const double x = round & 2 ? WIDTH : 0, y = between(0, HEIGHT);
        const double depth = pow(10, between(0, camera.orthographic ? 9 : 60));
        CHECK(meets(&view, x, y, depth, 0));
        CHECK(meets(&view, x, y, depth, size * pow(10, between(-10, 90))));
        CHECK(!meets(&view, -WIDTH, y, 1, 0));
        CHECK(meets(&view, x, y, -1, 0) == camera.orthographic);
    }
    return 0;
}
