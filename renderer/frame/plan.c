#include "renderer/frame/plan.h"

bool target_image_init(Image *image, const Plan *plan) {
    const bool ok = image_init(image, plan->width, plan->height, plan->drawing.depth);
    if (plan->depth_only) {
        mem_release(image->pixels);
        image->pixels = NULL;
    }
    return ok;
}

void item_plane(const Item *item, int index, double plane[4]) {
    const double *world = item->setting->planes[index];
    for (int i = 0; i < 3; i++)
        plane[i] = dot3(world, item->now.axes[i]) * item->now.scale;
    plane[3] = world[3] - dot3(world, item->now.position);
}
