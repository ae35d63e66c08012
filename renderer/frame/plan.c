#include "renderer/frame/plan.h"

#include "renderer/frame/depth.h"

float layer_distance(const Layer *layer, uint32_t key) {
    if (layer->screen)
        return 0;
    return (float)(key_depth(key & ~layer->rank_mask) * layer->view->unit + layer->view->eye_depth);
}

void item_plane(const Item *item, int index, double plane[4]) {
    const double *world = item->setting->planes[index];
    for (int i = 0; i < 3; i++)
        plane[i] = dot3(world, item->now.axes[i]) * item->now.scale;
    plane[3] = world[3] - dot3(world, item->now.position);
}
