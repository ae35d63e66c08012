#include "renderer/model/animation.h"

#include "base/color.h"
#include "base/dynamic_array.h"
#include "renderer/font/text_layout.h"
#include "renderer/model/row_formula.h"
#include "renderer/model/tween_formula.h"

enum { SHAPE_PIXELS = 4, TEXT_PIXELS = 16 }; // the default sizes

bool sprites_turn_apart(const Sprites *sprites) {
    return sprites->widths[COLUMN_SPIN] || sprites->widths[COLUMN_TURN] ||
           (sprites->widths[COLUMN_TURNED] && sprites->style.spin != 0);
}

double sprites_shared_turn(const Sprites *sprites, double time) {
    return sprites_shared(sprites, COLUMN_TURN) +
           sprites->style.spin * elapsed(time, sprites_shared(sprites, COLUMN_TURNED));
}

static void present(const AnimatedObject *now, TweenKey key, const double *own, int count,
                    double *out) {
    const Tween *tween = sprites_tween(now->sprites, key);
    double u = tween ? tween_progress(tween, now->time) : 0;
    if (tween && key == TWEEN_ROTATION)
        quaternion_slerp(own, tween->to, u, out);
    else
        for (int i = 0; i < count; i++)
            out[i] = tween ? tween_mix(own[i], tween->to[i], u) : own[i];
}

static void init_size(AnimatedObject *now) {
    const Style *style = &now->sprites->style;
    const MipLevel *frame = now->texture ? now->texture->levels : NULL;
    now->aspect = frame ? (double)frame->width / frame->height : 1;
    bool text = sprites_texts(now->sprites);
    double size[3], usual = text                      ? TEXT_PIXELS
                            : frame                   ? frame->height
                            : default_size_is_px(now) ? SHAPE_PIXELS
                                                      : 1;
    present(now, TWEEN_SIZE, style->size, 3, size);
    now->size[1] = style->size_count ? size[style->size_count > 1] : usual;
    now->size[0] = style->size_count > 1 ? size[0] : now->size[1] * now->aspect;
    now->depth = style->size_count > 2 ? size[2] : now->size[0];
    now->size_px = now->sprites->widths[COLUMN_SIZE] ? now->sprites->sizes_px
                   : style->size_count               ? style->size_px
                                                     : default_size_is_px(now);
}

double animated_style_opacity(const AnimatedObject *now) {
    double opacity;
    present(now, TWEEN_OPACITY, &now->sprites->style.opacity, 1, &opacity);
    return opacity;
}

void animated_init(AnimatedObject *now, Object object, double time) {
    const Style *style = &object.sprites->style;
    const Transform *transform = &object.sprites->transform;
    now->sprites = object.sprites;
    now->texture =
        sprites_texts(object.sprites) || sprites_show_mesh(object.sprites) ? NULL : object.texture;
    now->time = time;
    present(now, TWEEN_POSITION, transform->position, 3, now->position);
    add3(now->position, transform->drift, elapsed(time, transform->moved), now->position);
    present(now, TWEEN_ROTATION, transform->rotation, 4, now->rotation);
    if (!is_zero3(transform->spin))
        quaternion_turn(now->rotation, transform->spin, elapsed(time, transform->turned));
    quaternion_axes(now->rotation, now->axes);
    present(now, TWEEN_SCALE, &transform->scale, 1, &now->scale);
    present(now, TWEEN_COLOR, style->color, 4, now->color);
    now->opacity = object.sprites->widths[COLUMN_OPACITY] ? 1 : animated_style_opacity(now);
    present(now, TWEEN_ANGLE, &style->rotation, 1, &now->angle);
    init_size(now);
}

Blend animated_blend(const AnimatedObject *now) {
    const Sprites *sprites = now->sprites;
    const Style *style = &sprites->style;
    if (style->blend != BLEND_AUTO)
        return (Blend)style->blend;
    const List *colors = sprites->derived.palette ? sprites->derived.palette : style->colors;
    bool partial =
        sprites_have_values(sprites) ? colors && colors->translucent : sprites->stats.translucent;
    partial |= now->texture ? now->texture->translucent
                            : style->shape == SHAPE_GLOW && !sprites->derived.mesh;
    partial |=
        now->texture && now->texture->has_values && style->colors && style->colors->translucent;
    partial |=
        sprites->stats.faint || now->time < sprites->stats.fades_until || sprites_texts(sprites);
    partial |= sprites->links.has_color && !sprites->links.elements.values &&
               color_is_partial(color_pack(sprites->links.color));
    partial |= style->colors && style->colors->translucent && sprites_have_element_values(sprites);
    return partial || style->fade || animated_tint(now) < COLOR_ALPHA ? BLEND_ALPHA : BLEND_OPAQUE;
}

bool is_animating(const AnimatedObject *now) {
    const Sprites *sprites = now->sprites;
    for (int key = ROW_TWEEN_COUNT; key < TWEEN_COUNT; key++) {
        const Tween *tween = sprites_tween(sprites, key);
        if (tween && now->time < tween_end(tween))
            return true;
    }
    return now->time < sprites->stats.tweens_until || sprites_drift(sprites) ||
           sprites_spin(sprites) || sprites_expire(sprites) ||
           (now->texture && sprites->style.fps != 0) || !is_zero3(sprites->transform.drift) ||
           !is_zero3(sprites->transform.spin);
}

void animated_to_world(const AnimatedObject *now, const double point[3], double world[3]) {
    double turned[3] = {0};
    for (int i = 0; i < 3; i++)
        add3(turned, now->axes[i], point[i], turned);
    add3(now->position, turned, now->scale, world);
}

static void read_elapsed(const AnimatedObject *now, Column column, size_t row, size_t count,
                         double *times) {
    sprites_read(now->sprites, column, row, count, times);
    for (size_t i = 0; i < count; i++)
        times[i] = elapsed(now->time, times[i]);
}

// A tween suspends its row's drift. `progress` may be NULL.
static void add_drift(const AnimatedObject *now, size_t row, size_t count, const double *progress,
                      double (*positions)[3], double (*velocities)[3]) {
    const double *acceleration = now->sprites->style.acceleration;
    double drifts[RUN_ROWS][3], gained[RUN_ROWS][3], times[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_DRIFT, row, count, (double *)drifts);
    sprites_read(now->sprites, COLUMN_GAINED, row, count, (double *)gained);
    read_elapsed(now, COLUMN_MOVED, row, count, times);
    for (size_t i = 0; progress && i < count; i++)
        times[i] = progress[i] == NO_TWEEN ? times[i] : 0;
    for (size_t i = 0; i < count; i++)
        for (int j = 0; j < 3; j++) {
            double speed = drifts[i][j] + gained[i][j];
            positions[i][j] += drift_travel(speed, acceleration[j] / 2, times[i]);
            if (velocities)
                velocities[i][j] = speed + acceleration[j] * times[i];
        }
}

void animated_positions(const AnimatedObject *now, size_t row, size_t count, double (*positions)[3],
                        double (*velocities)[3]) {
    const Sprites *sprites = now->sprites;
    double progress[RUN_ROWS];
    bool tweens = rows_progress(sprites, TWEEN_ROW_POSITION, now->time, row, count, progress);
    rows_mix(sprites, TWEEN_ROW_POSITION, row, count, tweens ? progress : NULL,
             (double *)positions);
    if (block_drifts(sprites, row / BLOCK_ROWS))
        add_drift(now, row, count, tweens ? progress : NULL, positions, velocities);
    else if (velocities)
        memset(velocities, 0, count * sizeof *velocities);
}

void animated_turns(const AnimatedObject *now, size_t row, size_t count, double *turns) {
    double spins[RUN_ROWS], times[RUN_ROWS], progress[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_TURN, row, count, turns);
    if (!sprites_spin(now->sprites))
        return;
    sprites_read(now->sprites, COLUMN_SPIN, row, count, spins);
    read_elapsed(now, COLUMN_TURNED, row, count, times);
    bool tweens = rows_progress(now->sprites, TWEEN_ROW_ROTATION, now->time, row, count, progress);
    for (size_t i = 0; i < count; i++)
        turns[i] += tweens && progress[i] != NO_TWEEN ? 0 : spins[i] * times[i];
}

void animated_angles(const AnimatedObject *now, size_t row, size_t count, double *angles) {
    double own[RUN_ROWS];
    bool column = now->sprites->widths[COLUMN_ROTATION];
    animated_turns(now, row, count, angles);
    if (column)
        rows_read_tweened(now->sprites, TWEEN_ROW_ROTATION, now->time, row, count, own);
    for (size_t i = 0; i < count; i++)
        angles[i] += column ? own[i] : now->angle;
}

// A text's height is that of a line, and its shape is the caption's.
static void size_captions(const AnimatedObject *now, size_t row, size_t count, double (*sizes)[2]) {
    uint32_t codes[RUN_ROWS];
    animated_text_codes(now, row, count, codes);
    for (size_t i = 0; i < count; i++) {
        double line = sizes[i][1];
        TextBlock caption = text_layout_caption(now->sprites->derived.text_layout, codes[i]);
        sizes[i][0] = line * caption.width;
        sizes[i][1] = line * caption.height;
    }
}

void animated_sizes(const AnimatedObject *now, size_t row, size_t count, double (*sizes)[2]) {
    size_t width = now->sprites->widths[COLUMN_SIZE];
    double own[RUN_ROWS * 3];
    if (width)
        rows_read_tweened(now->sprites, TWEEN_ROW_SIZE, now->time, row, count,
                          width == 2 ? (double *)sizes : own);
    for (size_t i = 0; width < 2 && i < count; i++) {
        sizes[i][0] = width ? own[i] * now->aspect : now->size[0];
        sizes[i][1] = width ? own[i] : now->size[1];
    }
    for (size_t i = 0; width == 3 && i < count; i++)
        memcpy(sizes[i], &own[3 * i], sizeof *sizes);
    if (now->sprites->derived.text_layout)
        size_captions(now, row, count, sizes);
}

void animated_diameters(const AnimatedObject *now, size_t row, size_t count,
                        double (*diameters)[3]) {
    int width = now->sprites->widths[COLUMN_SIZE];
    if (width == 3) {
        rows_read_tweened(now->sprites, TWEEN_ROW_SIZE, now->time, row, count, (double *)diameters);
        return;
    }
    double sizes[RUN_ROWS][2] = {0};
    animated_sizes(now, row, count, sizes);
    for (size_t i = 0; i < count; i++) {
        memcpy(diameters[i], sizes[i], sizeof *sizes);
        diameters[i][2] = width ? sizes[i][0] : now->depth;
    }
}

void animated_orientations(const AnimatedObject *now, size_t row, size_t count,
                           double (*quaternions)[4]) {
    sprites_read(now->sprites, COLUMN_ORIENTATION, row, count, (double *)quaternions);
    for (size_t i = 0; i < count; i++) {
        double *turn = quaternions[i];
        if (!is_finite3(turn) || !isfinite(turn[3]) || !quaternion_normalize(turn))
            memcpy(turn, (double[]){0, 0, 0, 1}, sizeof *quaternions);
    }
}

void animated_opacities(const AnimatedObject *now, size_t row, size_t count, double *opacities) {
    bool column = now->sprites->widths[COLUMN_OPACITY];
    if (column)
        rows_read_tweened(now->sprites, TWEEN_ROW_OPACITY, now->time, row, count, opacities);
    for (size_t i = 0; i < count; i++)
        opacities[i] = column ? CLAMP(opacities[i], 0, 1) : now->opacity;
}

void animated_weights(const AnimatedObject *now, size_t row, size_t count, double *weights) {
    sprites_read(now->sprites, COLUMN_WEIGHT, row, count, weights);
}

void animated_mirrors(const AnimatedObject *now, size_t row, size_t count, uint8_t *mirrors) {
    double x[RUN_ROWS], y[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_MIRROR_X, row, count, x);
    sprites_read(now->sprites, COLUMN_MIRROR_Y, row, count, y);
    for (size_t i = 0; i < count; i++)
        mirrors[i] = (x[i] != 0 ? MIRROR_X : 0) | (y[i] != 0 ? MIRROR_Y : 0);
}

void animated_values(const AnimatedObject *now, size_t row, size_t count, double *values) {
    sprites_read(now->sprites, sprites_value_column(now->sprites), row, count, values);
}

void animated_text_codes(const AnimatedObject *now, size_t row, size_t count, uint32_t *codes) {
    double numbers[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_TEXT, row, count, numbers);
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint32_t)numbers[i];
}

Text animated_row_text(const AnimatedObject *now, size_t row) {
    uint32_t code;
    animated_text_codes(now, row, 1, &code);
    return texts_at(sprites_texts(now->sprites), code);
}

void animated_lives(const AnimatedObject *now, size_t row, size_t count, double *lives) {
    double ages[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_LIFETIME, row, count, lives);
    read_elapsed(now, COLUMN_BORN, row, count, ages);
    for (size_t i = 0; i < count; i++)
        lives[i] = life_left(lives[i] - ages[i], lives[i], !(lives[i] < INFINITY));
}

double first_phase(double frame, double fps) {
    return frame + phase_lead(frame - floor(frame), fps < 0, PHASE_NUDGE);
}

void animated_phases(const AnimatedObject *now, size_t row, size_t count, double *phases) {
    const double fps = now->sprites->style.fps;
    double times[RUN_ROWS], played[RUN_ROWS];
    sprites_read(now->sprites, COLUMN_PLAYED, row, count, played);
    sprites_read(now->sprites, COLUMN_FRAME, row, count, phases);
    read_elapsed(now, COLUMN_FRAMED, row, count, times);
    for (size_t i = 0; i < count; i++) {
        double phase = first_phase(phases[i], fps) + played[i] + fps * times[i];
        phases[i] = fabs(phase) < 1e18 ? phase : 0;
    }
}

uint32_t animated_step_count(const AnimatedObject *now) {
    const List *sequence = now->sprites->style.sequence;
    return sequence ? sequence->count : (uint32_t)now->texture->frame_count;
}

int animated_frame(const AnimatedObject *now, double phase) {
    const Style *style = &now->sprites->style;
    int64_t steps = animated_step_count(now), step = (int64_t)floor(phase);
    if (step < 0 || step >= steps)
        step = flipbook_wrap(step, steps, style->loop);
    // A texture may have been replaced by one of fewer frames than the sequence names.
    return style->sequence ? (int)style->sequence->items[step] % now->texture->frame_count
                           : (int)step;
}
