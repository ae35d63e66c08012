#include "renderer/model/bounds.h"

#include "base/dynamic_array.h"
#include "renderer/font/text_layout.h"

double quad_reach(const Style *style, const double size[2]) {
    if (!(size[0] > 0 && size[1] > 0))
        return 0;
    return length3((double[]){size[0] * (0.5 + fabs(style->anchor[0] - 0.5)),
                              size[1] * (0.5 + fabs(style->anchor[1] - 0.5)), 0});
}

void block_size(const AnimatedObject *now, size_t block, double size[3]) {
    const Sprites *sprites = now->sprites;
    const TextLayout *text_layout = sprites->derived.text_layout;
    const int width = sprites->widths[COLUMN_SIZE];
    memcpy(size, now->size, sizeof now->size);
    size[2] = now->depth;
    if (width) {
        size[0] =
            tweened_range(sprites, TWEEN_ROW_SIZE, block, 0).max * (width == 1 ? now->aspect : 1);
        size[1] = tweened_range(sprites, TWEEN_ROW_SIZE, block, width > 1).max;
        size[2] = width == 3 ? tweened_range(sprites, TWEEN_ROW_SIZE, block, 2).max : size[0];
    }
    for (int i = 0; sprites_show_mesh(sprites) && i < 3; i++)
        size[i] *= mesh_diameter(sprites->derived.mesh);
    if (text_layout) {
        size[0] = size[1] * text_layout->width;
        size[1] *= text_layout->height;
    }
}

double block_reach(const AnimatedObject *now, size_t block) {
    double size[3];
    block_size(now, block, size);
    return quad_reach(&now->sprites->style, size);
}

static bool block_expired(const AnimatedObject *now, size_t block) {
    const Chunk *lifetimes = now->sprites->blocks[block].chunks[COLUMN_LIFETIME];
    if (lifetimes && lifetimes->stats.non_finite)
        return false;
    return elapsed(now->time, sprites_range(now->sprites, COLUMN_BORN, block, 0).max) >=
           sprites_range(now->sprites, COLUMN_LIFETIME, block, 0).max;
}

// Grows `reach` by speed * t + acceleration * t^2 / 2, over a range of t.
static void add_travel(Range *reach, double speed, double acceleration, Range t) {
    double apex = acceleration == 0 ? t.min : CLAMP(-speed / acceleration, t.min, t.max);
    const double times[] = {t.min, t.max, apex};
    for (int i = 0; i < 3; i++) {
        double travel = (speed + acceleration * times[i] / 2) * times[i];
        *reach = (Range){MIN(reach->min, travel), MAX(reach->max, travel)};
    }
}

// One coordinate of where the block's rows drift to.
static Range drifted_range(const AnimatedObject *now, size_t block, int part, double until) {
    const Sprites *sprites = now->sprites;
    Range start = sprites_range(sprites, COLUMN_POSITION, block, part);
    Range moved = sprites_range(sprites, COLUMN_MOVED, block, 0);
    Range t = {elapsed(now->time, moved.max), elapsed(until, moved.min)};
    Range drift = sprites_range(sprites, COLUMN_DRIFT, block, part);
    Range gained = sprites_range(sprites, COLUMN_GAINED, block, part);
    Range travel = {INFINITY, -INFINITY};
    if (drift.min > drift.max)
        return travel;
    add_travel(&travel, drift.min + gained.min, sprites->style.acceleration[part], t);
    add_travel(&travel, drift.max + gained.max, sprites->style.acceleration[part], t);
    return (Range){start.min + travel.min, start.max + travel.max};
}

Box block_box(const AnimatedObject *now, size_t block, double until) {
    const Sprites *sprites = now->sprites;
    if (sprites_expire(sprites) && block_expired(now, block))
        return BOX_EMPTY;
    const bool drifts = block_drifts(sprites, block);
    const bool tweens = block_targets(sprites, TWEEN_ROW_POSITION, block);
    Box box;
    for (int i = 0; i < 3; i++) {
        Range range = drifts ? drifted_range(now, block, i, until)
                             : sprites_range(sprites, COLUMN_POSITION, block, i);
        if (tweens) {
            Range ends = tweened_range(sprites, TWEEN_ROW_POSITION, block, i);
            range = (Range){MIN(range.min, ends.min), MAX(range.max, ends.max)};
        }
        if (!(range.min <= range.max))
            return BOX_EMPTY;
        box.min[i] = range.min;
        box.max[i] = range.max;
    }
    return box;
}

Box animated_box_to_world(const AnimatedObject *now, const Box *box) {
    if (box_empty(box))
        return *box;
    double center[3], half[3];
    box_split(box, center, half);
    animated_to_world(now, center, center);
    Box world;
    for (int i = 0; i < 3; i++) {
        double along[3] = {now->axes[0][i], now->axes[1][i], now->axes[2][i]};
        // The last term covers rounding, so that a point on the edge stays inside.
        double extent = box_extent(half, along) * fabs(now->scale);
        extent += (extent + fabs(center[i])) * 1e-15;
        world.min[i] = center[i] - extent;
        world.max[i] = center[i] + extent;
    }
    return world;
}
