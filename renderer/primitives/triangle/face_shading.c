#include "renderer/primitives/triangle/face_shading.h"

#include "base/color.h"

static FaceColors face_colors(const Item *item) {
    const Sprites *sprites = item->now.sprites;
    if (part_maps_values(sprites, PART_FACES) && !sprites->faces.elements.values)
        return sprites->style.norm == NORM_LOG ? FACES_LOG : FACES_LINEAR;
    if (item->own_colors && sprites->derived.palette)
        return FACES_NEAREST;
    const bool differ = item->own_colors || sprites->widths[COLUMN_OPACITY] || sprites->style.fade;
    return differ ? FACES_INTERPOLATED : FACES_UNIFORM;
}

static void set_scale(FaceShading *shading, const Sprites *sprites) {
    const ColorScale scale = shading->scale = sprites_color_scale(sprites);
    const Ramp ramp = shading->ramp = color_scale_ramp(&scale);
    const uint32_t ends[EXTREME_COUNT] = {[EXTREME_BAD] = COLORMAP_NAN,
                                          [EXTREME_UNDER] = scale.colors[0],
                                          [EXTREME_OVER] = scale.colors[scale.color_count - 1]};
    memcpy(shading->extremes, scale.extremes ? scale.extremes : ends, sizeof ends);
    if (!scale.log)
        return;
    // The middle of the range goes near 1, so that floats hold all of it.
    const double factor = ramp.middle ? 1e3 : ramp.factor;
    shading->log_shift = -(int)floor((log2(scale.range[0]) + log2(scale.range[1])) / 2);
    shading->log_factor = (float)factor;
    shading->log_offset = (float)((-shading->log_shift - ramp.start) * factor + ramp.middle);
}

static void set_planes(FaceShading *shading, const Item *item) {
    const View *view = item->view;
    shading->plane_count = item->setting->plane_count;
    for (int i = 0; i < shading->plane_count; i++) {
        const double *world = item->setting->planes[i];
        const double normal[3] = {world[0], world[1] / view->stretch, world[2]};
        const double length = length3(normal);
        for (int axis = 0; axis < 3; axis++)
            shading->planes[i][axis] = (float)(dot3(normal, view->axes[axis]) / length);
        const double offset = (world[3] - dot3(world, view->origin)) / length / view->unit;
        shading->planes[i][3] = (float)CLAMP(offset, -1e37, 1e37);
    }
}

FaceShading face_shading(const Span *span) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    FaceShading shading = {.colors = face_colors(item), .smooth = sprites->faces.smooth};
    if (sprites->faces.has_edges && item->light.stage != LIGHT_NEVER) {
        shading.edge_color = color_pack(sprites->faces.edges);
        shading.edge_reach = shading.edge_color >> 24 ? (float)item->pixel / 2 : 0;
    }
    if (shading.colors >= FACES_LINEAR)
        set_scale(&shading, sprites);
    if (span->planes)
        set_planes(&shading, item);
    return shading;
}
