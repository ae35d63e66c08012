#include "renderer/frame/plan.h"

void item_plane(const Item *item, int index, double plane[4]) {
    const double *world = item->setting->planes[index];
    for (int i = 0; i < 3; i++)
        plane[i] = dot3(world, item->now.axes[i]) * item->now.scale;
    plane[3] = world[3] - dot3(world, item->now.position);
}
