#include "renderer/frame/plan.h"

float layer_distance(const Layer *layer, uint32_t key) {
    if (layer->screen)
        return 0;
    uint32_t ordered = (key & ~layer->rank_mask) << 2;
    uint32_t bits = ordered >> 31 ? ordered & 0x7fffffff : ~ordered;
    float depth;
    memcpy(&depth, &bits, sizeof depth);
    return (float)(depth * layer->view->unit + layer->view->eye_depth);
}
