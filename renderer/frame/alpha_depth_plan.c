#include "renderer/frame/alpha_depth_plan.h"

#include "base/color.h"
#include "renderer/model/color_scale.h"

static bool colors_may_be_solid(const Sprites *sprites, size_t row) {
    const Chunk *values = sprites_chunk(sprites, sprites_value_column(sprites), row);
    if (!values) {
        const Chunk *own = sprites_chunk(sprites, COLUMN_COLOR, row);
        return !own || own->stats.solid ||
               block_targets(sprites, TWEEN_ROW_COLOR, row / BLOCK_ROWS);
    }
    const ColorScale coloring = sprites_color_scale(sprites);
    for (size_t i = 0; i < coloring.color_count; i++)
        if (color_is_solid(coloring.colors[i]))
            return true;
    return coloring.extremes || values->stats.non_finite; // which are COLORMAP_NAN
}

static bool opacities_may_be_solid(const Sprites *sprites, size_t row) {
    const Chunk *own = sprites_chunk(sprites, COLUMN_OPACITY, row);
    return !own || own->stats.non_finite || color_byte(own->stats.max[0]) == 255 ||
           block_targets(sprites, TWEEN_ROW_OPACITY, row / BLOCK_ROWS);
}

static bool block_may_be_solid(const Item *item, size_t row) {
    const Sprites *sprites = item->now.sprites;
    return opacities_may_be_solid(sprites, row) &&
           (!item->own_colors || colors_may_be_solid(sprites, row));
}

bool span_may_be_solid(const Span *span) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    if (!color_is_solid(item->tint))
        return false;
    if (part_follows_rows(item->part))
        return (!item->now.texture || item->now.texture->solid) &&
               block_may_be_solid(item, span_first_row(span));
    if (item->part == PART_TRAIL &&
        color_byte(trail_share(sprites, span->first / sprites->count)) < 255)
        return false;
    // Faces, links and trails may take their colours from any row.
    for (size_t row = 0; row < sprites->count; row += BLOCK_ROWS)
        if (block_may_be_solid(item, row))
            return true;
    return false;
}
