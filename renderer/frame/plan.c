#include "renderer/frame/plan.h"

bool target_image_init(Image *image, const Plan *plan) {
    const bool ok = image_init(image, plan->width, plan->height, plan->drawing.depth);
    if (plan->depth_only) {
        mem_release(image->pixels);
        image->pixels = NULL;
    }
    return ok;
}

ItemLight light_in_view(const View *view, const RenderSettings *setting, const Style *style) {
    const bool fixed = style->space == SPACE_WORLD && !is_zero3(setting->light);
    ItemLight light = PLAIN_LIGHT;
    light.gloss = (float)style->gloss;
    light.plain = !fixed && light.gloss == PLAIN_LIGHT.gloss;
    if (!fixed)
        return light;
    double toward[3], halfway[3];
    view_direction(view, setting->light, toward);
    add3(toward, (double[]){0, 0, -1}, 1, halfway);
    normalize3(halfway);
    for (int i = 0; i < 3; i++) {
        light.toward[i] = (float)toward[i];
        light.halfway[i] = (float)halfway[i];
    }
    return light;
}

void item_plane(const Item *item, int index, double plane[4]) {
    const double *world = item->setting->planes[index];
    for (int i = 0; i < 3; i++)
        plane[i] = dot3(world, item->now.axes[i]) * item->now.scale;
    plane[3] = world[3] - dot3(world, item->now.position);
}
