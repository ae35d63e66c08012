#include "renderer/model/instant.h"

#include "base/color.h"
#include "base/vector.h"

double tween_progress(const Tween *tween, double time) {
    double u = elapsed(time, tween->start) / tween->duration;
    if (!isfinite(u))
        return 1;
    if (tween->loop == LOOP_ONCE)
        u = MIN(u, 1);
    else if (tween->loop == LOOP_REPEAT)
        u -= floor(u);
    else
        u = 1 - fabs(u - 2 * floor(u / 2) - 1);
    return tween->smooth ? u * u * (3 - 2 * u) : u;
}

bool sprites_turn_apart(const Sprites *sprites) {
    return sprites->widths[COLUMN_SPIN] || sprites->widths[COLUMN_TURN] ||
           (sprites->widths[COLUMN_TURNED] && sprites->style.spin != 0);
}

double sprites_shared_turn(const Sprites *sprites, double time) {
    return sprites_shared(sprites, COLUMN_TURN) +
           sprites->style.spin * elapsed(time, sprites_shared(sprites, COLUMN_TURNED));
}

// Exact at both ends, and where they are equal.
static double mix(double from, double to, double u) {
    return u == 1 ? to : from + (to - from) * u;
}

static void present(const Instant *now, TweenKey key, const double *own, int count, double *out) {
    const Tween *tween = sprites_tween(now->sprites, key);
    double u = tween ? tween_progress(tween, now->time) : 0;
    if (tween && key == TWEEN_ROTATION)
        quaternion_slerp(own, tween->to, u, out);
    else
        for (int i = 0; i < count; i++)
            out[i] = tween ? mix(own[i], tween->to[i], u) : own[i];
}

static void init_size(Instant *now) {
    const Style *style = &now->sprites->style;
    const Level *frame = now->texture ? now->texture->levels : NULL;
    now->aspect = frame ? (double)frame->width / frame->height : 1;
    present(now, TWEEN_SIZE, style->size, 2, now->size);
    if (style->size_count < 2) {
        now->size[1] = style->size_count ? now->size[0] : frame ? frame->height : 4;
        now->size[0] = now->size[1] * now->aspect;
    }
    now->size_px = now->sprites->widths[COLUMN_SIZE] ? now->sprites->sizes_px
                   : style->size_count               ? style->size_px
                                                     : !frame;
}

void instant_init(Instant *now, Object object, double time) {
    const Style *style = &object.sprites->style;
    const Transform *transform = &object.sprites->transform;
    now->sprites = object.sprites;
    now->texture = object.texture;
    now->time = time;
    present(now, TWEEN_POSITION, transform->position, 3, now->position);
    add3(now->position, transform->drift, elapsed(time, transform->moved), now->position);
    present(now, TWEEN_ROTATION, transform->rotation, 4, now->rotation);
    if (!is_zero3(transform->spin))
        quaternion_turn(now->rotation, transform->spin, elapsed(time, transform->turned));
    for (int i = 0; i < 3; i++)
        quaternion_apply(now->rotation, (double[]){i == 0, i == 1, i == 2}, now->axes[i]);
    present(now, TWEEN_SCALE, &transform->scale, 1, &now->scale);
    present(now, TWEEN_COLOR, style->color, 4, now->color);
    present(now, TWEEN_OPACITY, &style->opacity, 1, &now->opacity);
    present(now, TWEEN_ANGLE, &style->rotation, 1, &now->angle);
    const Tween *rows = sprites_tween(object.sprites, TWEEN_ROWS);
    now->progress = rows ? tween_progress(rows, time) : 0;
    init_size(now);
}

Blend instant_blend(const Instant *now) {
    const Sprites *sprites = now->sprites;
    const Style *style = &sprites->style;
    if (style->blend != BLEND_AUTO)
        return (Blend)style->blend;
    bool partial = sprites->widths[COLUMN_VALUE] ? style->colors && style->colors->translucent
                                                 : sprites->totals.translucent;
    partial |= now->texture ? now->texture->translucent : style->shape == SHAPE_GLOW;
    return partial || style->fade || instant_tint(now) < COLOR_ALPHA ? BLEND_ALPHA : BLEND_OPAQUE;
}

bool instant_animated(const Instant *now) {
    const Sprites *sprites = now->sprites;
    for (int key = 0; key < TWEEN_COUNT; key++) {
        const Tween *tween = sprites_tween(sprites, key);
        if (tween && (tween->loop != LOOP_ONCE || now->time < tween->start + tween->duration))
            return true;
    }
    return sprites_drift(sprites) || sprites_spin(sprites) || sprites_expire(sprites) ||
           (now->texture && sprites->style.fps != 0) || !is_zero3(sprites->transform.drift) ||
           !is_zero3(sprites->transform.spin);
}

void instant_to_world(const Instant *now, const double point[3], double world[3]) {
    double turned[3] = {0};
    for (int i = 0; i < 3; i++)
        add3(turned, now->axes[i], point[i], turned);
    add3(now->position, turned, now->scale, world);
}

static void read_elapsed(const Instant *now, Column column, size_t row, size_t count,
                         double *times) {
    sprites_read(now->sprites, column, row, count, times);
    for (size_t i = 0; i < count; i++)
        times[i] = elapsed(now->time, times[i]);
}

void instant_positions(const Instant *now, size_t row, size_t count, double (*positions)[3],
                       double (*velocities)[3]) {
    const Sprites *sprites = now->sprites;
    double other[RUN_ROWS][3], gained[RUN_ROWS][3], times[RUN_ROWS];
    sprites_read(sprites, COLUMN_POSITION, row, count, (double *)positions);
    if (velocities)
        memset(velocities, 0, count * sizeof *velocities);
    if (sprites_tween(sprites, TWEEN_ROWS)) {
        sprites_read(sprites, COLUMN_TARGET, row, count, (double *)other);
        for (size_t i = 0; i < count; i++)
            for (int j = 0; j < 3; j++)
                positions[i][j] = mix(positions[i][j], other[i][j], now->progress);
    } else if (sprites_drift(sprites)) {
        const double *acceleration = sprites->style.acceleration;
        sprites_read(sprites, COLUMN_DRIFT, row, count, (double *)other);
        sprites_read(sprites, COLUMN_GAINED, row, count, (double *)gained);
        read_elapsed(now, COLUMN_MOVED, row, count, times);
        for (size_t i = 0; i < count; i++)
            for (int j = 0; j < 3; j++) {
                double speed = other[i][j] + gained[i][j], gain = acceleration[j] * times[i];
                positions[i][j] += (speed + gain / 2) * times[i];
                if (velocities)
                    velocities[i][j] = speed + gain;
            }
    }
}

void instant_turns(const Instant *now, size_t row, size_t count, double *turns) {
    double spins[RUN_ROWS], times[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_TURN, row, count, turns);
    if (!sprites_spin(now->sprites))
        return;
    sprites_read(now->sprites, COLUMN_SPIN, row, count, spins);
    read_elapsed(now, COLUMN_TURNED, row, count, times);
    for (size_t i = 0; i < count; i++)
        turns[i] += spins[i] * times[i];
}

void instant_angles(const Instant *now, size_t row, size_t count, double *angles) {
    double own[RUN_ROWS];
    bool column = now->sprites->widths[COLUMN_ROTATION];
    instant_turns(now, row, count, angles);
    if (column)
        sprites_read(now->sprites, COLUMN_ROTATION, row, count, own);
    for (size_t i = 0; i < count; i++)
        angles[i] += column ? own[i] : now->angle;
}

void instant_sizes(const Instant *now, size_t row, size_t count, double (*sizes)[2]) {
    int width = now->sprites->widths[COLUMN_SIZE];
    double heights[RUN_ROWS];
    if (width)
        sprites_read(now->sprites, COLUMN_SIZE, row, count, width == 2 ? (double *)sizes : heights);
    for (size_t i = 0; width != 2 && i < count; i++) {
        sizes[i][0] = width ? heights[i] * now->aspect : now->size[0];
        sizes[i][1] = width ? heights[i] : now->size[1];
    }
}

void instant_lives(const Instant *now, size_t row, size_t count, double *lives) {
    double ages[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_LIFETIME, row, count, lives);
    read_elapsed(now, COLUMN_BORN, row, count, ages);
    for (size_t i = 0; i < count; i++) // a NaN lifetime is for ever
        lives[i] = ages[i] >= lives[i] ? 0 : ages[i] < lives[i] ? 1 - ages[i] / lives[i] : 1;
}

void instant_row_colors(const Instant *now, size_t row, size_t count, uint32_t *colors) {
    const Sprites *sprites = now->sprites;
    const Chunk *own = sprites_chunk(sprites, COLUMN_COLOR, row);
    if (sprites->widths[COLUMN_VALUE]) {
        double values[RUN_ROWS], range[2];
        size_t size;
        const uint32_t *table = style_colormap(&sprites->style, &size);
        sprites_read(sprites, COLUMN_VALUE, row, count, values);
        sprites_value_range(sprites, range);
        // A range of no width puts its one value in the middle.
        bool flat = range[0] == range[1];
        double factor = flat ? 1e300 : 1 / (range[1] - range[0]), middle = flat ? 0.5 : 0;
        for (size_t i = 0; i < count; i++)
            colors[i] = colormap_color(table, size, (values[i] - range[0]) * factor + middle);
    } else if (own) {
        memcpy(colors, (const uint32_t *)own->data + row % BLOCK_ROWS, count * sizeof *colors);
    } else {
        memset(colors, 0xff, count * sizeof *colors);
    }
}

uint32_t instant_tint(const Instant *now) {
    double rgba[4] = {1, 1, 1, 1};
    if (!now->sprites->widths[COLUMN_VALUE] && !now->sprites->widths[COLUMN_COLOR])
        memcpy(rgba, now->color, sizeof rgba);
    rgba[3] *= now->opacity;
    return color_pack(rgba);
}

void instant_phases(const Instant *now, size_t row, size_t count, double *phases) {
    double times[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_FRAME, row, count, phases);
    read_elapsed(now, COLUMN_FRAMED, row, count, times);
    for (size_t i = 0; i < count; i++) {
        double phase = phases[i] + now->sprites->style.fps * times[i] + 1e-4;
        phases[i] = fabs(phase) < 1e18 ? phase : 0;
    }
}

uint32_t instant_step_count(const Instant *now) {
    const List *sequence = now->sprites->style.sequence;
    return sequence ? sequence->count : (uint32_t)now->texture->frame_count;
}

int instant_frame(const Instant *now, double phase) {
    const Style *style = &now->sprites->style;
    int64_t steps = instant_step_count(now), step = (int64_t)floor(phase);
    if (step < 0 || step >= steps)
        step = style->loop ? (step % steps + steps) % steps : CLAMP(step, 0, steps - 1);
    // A texture may have been replaced by one of fewer frames than the sequence names.
    return style->sequence ? (int)style->sequence->items[step] % now->texture->frame_count
                           : (int)step;
}
