#include "renderer/primitives/object_bounds.h"

// Primitives in object space: a box, and how far they reach beyond it.
typedef struct Extent {
    Box box;
    double radius, pixels;
} Extent;

// `places` holds the block's rows.
static void extent_add(Extent *extent, const AnimatedObject *now, const Kind *kind, Part part,
                       size_t block, Box places) {
    if (box_empty(&places))
        return;
    const Trail *trail = now->sprites->trail;
    for (size_t age = 0; part == PART_TRAIL && age < trail->count; age++) {
        if (block >= blocks_for(trail->samples[age]->count))
            continue;
        const ChunkStats *past = &trail->samples[age]->chunks[block]->stats;
        box_join(&places, &(Box){{past->min[0], past->min[1], past->min[2]},
                                 {past->max[0], past->max[1], past->max[2]}});
    }
    Reach reach = kind->reach(now, part, block);
    add3(places.min, reach.ahead.min, 1, places.min);
    add3(places.max, reach.ahead.max, 1, places.max);
    box_join(&extent->box, &places);
    extent->radius = fmax(extent->radius, reach.radius);
    extent->pixels = fmax(extent->pixels, reach.pixels);
}

Bounds part_bounds(const AnimatedObject *now, const Kind *kind, Part part, size_t first, size_t end,
                   Box *places) {
    Extent extent = {.box = BOX_EMPTY};
    *places = BOX_EMPTY;
    for (size_t block = first; block < end; block++) {
        Box box = block_box(now, block, now->time);
        box_join(places, &box);
        extent_add(&extent, now, kind, part, block, box);
    }
    Box box = animated_box_to_world(now, &extent.box);
    box_pad(&box, extent.radius * fabs(now->scale));
    return (Bounds){box, extent.pixels};
}

Range span_depths(const Span *span) {
    const AnimatedObject *now = &span->item->now;
    Box box = block_box(now, span->first / BLOCK_ROWS, now->time);
    Range depths = {span->offset[2], span->offset[2]};
    for (int i = 0; i < 3; i++) {
        double low = (box.min[i] - span->pivot[i]) * span->item->matrix[2][i];
        double high = (box.max[i] - span->pivot[i]) * span->item->matrix[2][i];
        depths = (Range){depths.min + MIN(low, high), depths.max + MAX(low, high)};
    }
    return depths;
}

static Box live_rows_box(const AnimatedObject *now, size_t block) {
    const size_t end = block * BLOCK_ROWS + block_rows(now->sprites->count, block);
    Box box = BOX_EMPTY;
    for (size_t row = block * BLOCK_ROWS; row < end; row += RUN_ROWS) {
        double positions[RUN_ROWS][3], lives[RUN_ROWS];
        size_t count = run_length(row, end);
        animated_positions(now, row, count, positions, NULL);
        animated_lives(now, row, count, lives);
        for (size_t i = 0; i < count; i++)
            if (lives[i] > 0 && is_finite3(positions[i]))
                box_include(&box, positions[i], 0);
    }
    return box;
}

static void set_size(AnimatedObject *now, const double *size, int count) {
    now->size[0] = size[0] * (count == 1 ? now->aspect : 1);
    now->size[1] = size[count > 1];
    now->depth = count == 3 ? size[2] : now->size[0];
}

// Gives `now` the largest size that a block's rows have at present, as if it were the style's.
static void take_present_size(AnimatedObject *now, const Sprites *sprites, size_t block) {
    const size_t end = block * BLOCK_ROWS + block_rows(sprites->count, block);
    const size_t width = sprites->widths[COLUMN_SIZE];
    double largest[3] = {0}, sizes[RUN_ROWS * 3];
    for (size_t row = block * BLOCK_ROWS; row < end; row += RUN_ROWS) {
        rows_read_tweened(sprites, TWEEN_ROW_SIZE, now->time, row, run_length(row, end), sizes);
        for (size_t i = 0; i < run_length(row, end) * width; i++)
            largest[i % width] = MAX(isfinite(sizes[i]) ? sizes[i] : 0, largest[i % width]);
    }
    set_size(now, largest, (int)width);
}

static Extent object_extent(const AnimatedObject *now, double until, bool by_rows) {
    const Kind *kinds[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++)
        kinds[part] = kind_for(now, part, false);
    Extent extent = {.box = BOX_EMPTY};
    // A column's stats hold its sizes for all time, so it is hidden where those of now are wanted.
    const bool resizes = by_rows && rows_tween(now->sprites, TWEEN_ROW_SIZE);
    Sprites unsized;
    AnimatedObject present;
    if (resizes) {
        unsized = *now->sprites;
        unsized.widths[COLUMN_SIZE] = 0;
        present = *now;
        present.sprites = &unsized;
    }
    for (size_t block = 0; block < blocks_for(now->sprites->count); block++) {
        if (resizes)
            take_present_size(&present, now->sprites, block);
        Box places = by_rows ? live_rows_box(now, block) : block_box(now, block, until);
        for (Part part = 0; part < PART_COUNT; part++)
            if (kinds[part])
                extent_add(&extent, resizes ? &present : now, kinds[part], part, block, places);
    }
    return extent;
}

Bounds animated_unpadded_bounds(const AnimatedObject *now, double *padding) {
    const Sprites *sprites = now->sprites;
    bool changing =
        sprites_move(sprites) || sprites_expire(sprites) || rows_tween(sprites, TWEEN_ROW_SIZE);
    const Extent extent = object_extent(now, now->time, changing);
    *padding = extent.radius * fabs(now->scale);
    return (Bounds){animated_box_to_world(now, &extent.box), extent.pixels};
}

Bounds animated_exact_bounds(const AnimatedObject *now) {
    double padding;
    Bounds bounds = animated_unpadded_bounds(now, &padding);
    box_pad(&bounds.box, padding);
    return bounds;
}

// Gives `now` the largest size that its tween ever has.
static void take_largest_size(AnimatedObject *now) {
    const Style *style = &now->sprites->style;
    const Tween *tween = sprites_tween(now->sprites, TWEEN_SIZE);
    if (!tween)
        return;
    double largest[3];
    for (int i = 0; i < 3; i++)
        largest[i] = MAX(style->size[i], tween->to[i]);
    set_size(now, largest, style->size_count);
}

Bounds object_sweep(Object object, double time, double until, bool *expires) {
    const Sprites *sprites = object.sprites;
    const Transform *transform = &sprites->transform;
    AnimatedObject now;
    animated_init(&now, object, time);
    take_largest_size(&now);
    Extent own = object_extent(&now, until, false);
    *expires = !box_empty(&own.box) && (sprites_drift(sprites) || !is_zero3(transform->drift));
    if (box_empty(&own.box))
        return (Bounds){own.box, 0};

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
            corner[i] = MAX(fabs(own.box.min[i]), fabs(own.box.max[i]));
        box_include(&box, now.position, length3(corner) * scale);
    } else {
        box = animated_box_to_world(&now, &own.box);
    }
    for (int i = 0; i < 3; i++) {
        box.min[i] += MIN(shift[0][i], shift[1][i]);
        box.max[i] += MAX(shift[0][i], shift[1][i]);
    }
    box_pad(&box, own.radius * HIT_SPHERE_REACH * scale);
    return (Bounds){box, own.pixels};
}

size_t image_count(const Style *style, const RenderSettings *setting) {
    if (!setting->has_cell || style->space == SPACE_SCREEN || !style_repeats(style))
        return 1;
    return (size_t)style->repeat[0] * (size_t)style->repeat[1] * (size_t)style->repeat[2];
}

void image_shift(const Style *style, const RenderSettings *setting, size_t image, double shift[3]) {
    shift[0] = shift[1] = shift[2] = 0;
    for (int i = 0; image; image /= (size_t)style->repeat[i++])
        add3(shift, setting->cell.vectors[i], (double)(image % (size_t)style->repeat[i]), shift);
}

void bounds_repeat(Bounds *bounds, const Style *style, const RenderSettings *setting) {
    for (int i = 0; i < 3 && image_count(style, setting) > 1; i++) {
        Box last = bounds->box;
        add3(last.min, setting->cell.vectors[i], style->repeat[i] - 1, last.min);
        add3(last.max, setting->cell.vectors[i], style->repeat[i] - 1, last.max);
        box_join(&bounds->box, &last);
    }
}
