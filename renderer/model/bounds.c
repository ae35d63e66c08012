#include "renderer/model/bounds.h"

#include "base/vector.h"

double quad_reach(const Style *style, const double size[2]) {
    if (!(size[0] > 0 && size[1] > 0))
        return 0;
    return length3((double[]){size[0] * (0.5 + fabs(style->anchor[0] - 0.5)),
                              size[1] * (0.5 + fabs(style->anchor[1] - 0.5)), 0});
}

double block_reach(const Instant *now, size_t block) {
    int width = now->sprites->widths[COLUMN_SIZE];
    double size[2] = {now->size[0], now->size[1]};
    if (width) {
        size[1] = sprites_range(now->sprites, COLUMN_SIZE, block, width - 1).max;
        size[0] = sprites_range(now->sprites, COLUMN_SIZE, block, 0).max;
        size[0] *= width == 1 ? now->aspect : 1;
    }
    return quad_reach(&now->sprites->style, size);
}

static bool block_expired(const Instant *now, size_t block) {
    const Chunk *lifetimes = now->sprites->blocks[block].chunks[COLUMN_LIFETIME];
    if (lifetimes && lifetimes->summary.non_finite)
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

Box block_box(const Instant *now, size_t block, double until) {
    const Sprites *sprites = now->sprites;
    if (sprites_expire(sprites) && block_expired(now, block))
        return BOX_EMPTY;
    Box box;
    for (int i = 0; i < 3; i++) {
        Range range = sprites_range(sprites, COLUMN_POSITION, block, i);
        if (sprites_tween(sprites, TWEEN_ROWS)) {
            Range target = sprites_range(sprites, COLUMN_TARGET, block, i);
            range = (Range){MIN(range.min, target.min), MAX(range.max, target.max)};
        } else if (sprites_drift(sprites)) {
            Range moved = sprites_range(sprites, COLUMN_MOVED, block, 0);
            Range t = {elapsed(now->time, moved.max), elapsed(until, moved.min)};
            Range drift = sprites_range(sprites, COLUMN_DRIFT, block, i);
            Range gained = sprites_range(sprites, COLUMN_GAINED, block, i);
            Range travel = {INFINITY, -INFINITY};
            if (drift.min > drift.max)
                return BOX_EMPTY;
            add_travel(&travel, drift.min + gained.min, sprites->style.acceleration[i], t);
            add_travel(&travel, drift.max + gained.max, sprites->style.acceleration[i], t);
            range = (Range){range.min + travel.min, range.max + travel.max};
        }
        if (!(range.min <= range.max))
            return BOX_EMPTY;
        box.min[i] = range.min;
        box.max[i] = range.max;
    }
    return box;
}

static Box box_to_world(const Instant *now, const Box *box) {
    if (box_empty(box))
        return *box;
    double center[3], half[3];
    box_split(box, center, half);
    instant_to_world(now, center, center);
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

static Bounds with_reach(const Instant *now, Box box, double reach, double scale) {
    if (!now->size_px) {
        box_pad(&box, reach * scale);
        return (Bounds){box, 0};
    }
    // Perspective stretches a tilted quad beyond its size in pixels.
    return (Bounds){box, reach * (now->sprites->style.billboard == BILLBOARD_SCREEN ? 1 : 4)};
}

Bounds block_bounds(const Instant *now, size_t block) {
    Box box = block_box(now, block, now->time);
    return with_reach(now, box_to_world(now, &box), block_reach(now, block), fabs(now->scale));
}

// Gives `now` the largest size that its tween ever has.
static void take_largest_size(Instant *now) {
    const Style *style = &now->sprites->style;
    const Tween *tween = sprites_tween(now->sprites, TWEEN_SIZE);
    if (!tween)
        return;
    now->size[1] = MAX(style->size[style->size_count - 1], tween->to[style->size_count - 1]);
    now->size[0] = MAX(style->size[0], tween->to[0]) * (style->size_count == 1 ? now->aspect : 1);
}

Bounds object_sweep(Object object, double time, double until, bool *expires) {
    const Sprites *sprites = object.sprites;
    const Transform *transform = &sprites->transform;
    Instant now;
    instant_init(&now, object, time);
    take_largest_size(&now);
    Box own = BOX_EMPTY;
    double reach = 0;
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        Box box = block_box(&now, block, until);
        box_join(&own, &box);
        reach = fmax(reach, block_reach(&now, block));
    }
    *expires = !box_empty(&own) && (sprites_drift(sprites) || !is_zero3(transform->drift));
    if (box_empty(&own))
        return (Bounds){own, 0};

    const Tween *scaling = sprites_tween(sprites, TWEEN_SCALE);
    const Tween *moving = sprites_tween(sprites, TWEEN_POSITION);
    double scale = fmax(fabs(transform->scale), scaling ? fabs(scaling->to[0]) : 0);
    double shift[2][3] = {{0}}; // the ends of the origin's way, from where it is now
    if (moving) {
        add3(transform->position, now.position, -1, shift[0]);
        add3(moving->to, now.position, -1, shift[1]);
    } else {
        scale3(transform->drift, until - time, shift[1]);
    }
    Box box = BOX_EMPTY;
    if (scaling || sprites_tween(sprites, TWEEN_ROTATION) || !is_zero3(transform->spin)) {
        double corner[3];
        for (int i = 0; i < 3; i++)
            corner[i] = MAX(fabs(own.min[i]), fabs(own.max[i]));
        box_include(&box, now.position, length3(corner) * scale);
    } else {
        box = box_to_world(&now, &own);
    }
    for (int i = 0; i < 3; i++) {
        box.min[i] += MIN(shift[0][i], shift[1][i]);
        box.max[i] += MAX(shift[0][i], shift[1][i]);
    }
    return with_reach(&now, box, reach * HIT_SPHERE_REACH, scale);
}

static void include_rows(const Instant *now, size_t row, size_t count, Bounds *bounds) {
    double positions[RUN_ROWS][3], sizes[RUN_ROWS][2], lives[RUN_ROWS];
    instant_positions(now, row, count, positions, NULL);
    instant_sizes(now, row, count, sizes);
    instant_lives(now, row, count, lives);
    for (size_t i = 0; i < count; i++) {
        double world[3], reach = quad_reach(&now->sprites->style, sizes[i]);
        instant_to_world(now, positions[i], world);
        if (lives[i] <= 0 || !is_finite3(world) || !isfinite(reach))
            continue;
        box_include(&bounds->box, world, now->size_px ? 0 : reach * fabs(now->scale));
        bounds->pixels = MAX(bounds->pixels, now->size_px ? reach : 0);
    }
}

Bounds instant_exact_bounds(const Instant *now) {
    const Sprites *sprites = now->sprites;
    Bounds bounds = {BOX_EMPTY, 0};
    if (sprites_drift(sprites) || sprites_expire(sprites) || sprites_tween(sprites, TWEEN_ROWS)) {
        for (size_t row = 0; row < sprites->count; row += RUN_ROWS)
            include_rows(now, row, run_length(row, sprites->count), &bounds);
        return bounds;
    }
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        Bounds part = block_bounds(now, block);
        box_join(&bounds.box, &part.box);
        bounds.pixels = MAX(bounds.pixels, part.pixels);
    }
    return bounds;
}
