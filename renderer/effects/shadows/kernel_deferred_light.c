#include "renderer/effects/shadows/deferred_light.h"

#include "renderer/effects/shadows/shadow_lookup.h"
#include "renderer/primitives/raster.h"

void KERNEL(light_tile)(Tile *tile, const Plan *plan, const Pass *pass, const Image *maps) {
    const Item *item = plan->spans.items[pass->first_span].item;
    const Projection proj = item_projection(item);
    const uint32_t rank_mask = pass->layer->rank_mask;
    const Ints across = LANE_NUMBERS % STRIP + tile->left, down = LANE_NUMBERS / STRIP + tile->top;
    Lighting light = lighting_of(&item->light);
    for (int x = 0; x < tile->width; x += STRIP)
        for (int y = 0; y < tile->height; y += BLOCK_HEIGHT) {
            const int cell = tile_cell(x, y);
            const Ints color = ints_load(tile->color + cell), key = ints_load(tile->depth + cell);
            const Ints waiting = (color >= 0) & (key > 0) & (key < KEY_CLEAR);
            if (!mask_bits(waiting))
                continue;
            const Ints stamp = color >> 24 == DEFERRED_STAMP, surface = waiting & ~stamp;
            Float3 normal =
                float3_of(floats_load(tile->normal[0] + cell), floats_load(tile->normal[1] + cell),
                          floats_load(tile->normal[2] + cell));
            normal = float3_choose(surface, normal, light.toward); // the others' are undefined
            const Floats z = floats_choose(waiting, key_depths(key & (int32_t)~rank_mask), ONES);
            const Floats lift = floats_choose(surface, floats_load(tile->lift + cell), ZEROS);
            const Receiver receiver = receiver_at(proj, to_floats(across + x), to_floats(down + y),
                                                  z, (float)rank_mask, light, normal, lift, stamp);
            const Ints faces = waiting & (float3_dot(normal, light.toward) > 0.0F);
            light.visibility = shadow_visibility(plan, maps, receiver, faces);
            light.gloss = to_floats(color >> 24) / DEFERRED_GLOSS;
            const Colors dimming = colors_gray(unit_to_byte(stamp_light(light.visibility)));
            const Ints dimmed = colors_join(colors_product(colors_split(color), dimming));
            const Ints lit = choose(stamp, dimmed, lit_color(light, normal, color));
            ints_store(tile->color + cell, choose(waiting, lit | (int32_t)COLOR_ALPHA, color));
        }
}
