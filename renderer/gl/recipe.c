// Chooses what a span's records hold, and the instant that they hold at.
#include "renderer/gl/records.h"

#include "base/table.h"

// The shader's floats carry a record this far from its instant without a visible error.
#define MOST_SECONDS 64.0
#define MOST_VIEW_UNITS 512.0
#define MOST_RADIANS 1024.0
#define MOST_STEPS 1e6
// A shorter period would save no uploads.
#define LEAST_PERIOD (1.0 / 1024)

// All that the records depend on. What they do not use stays 0.
typedef struct Content {
    uint64_t generations[COLUMN_COUNT], rows, layout, colormap;
    double past[COLUMN_COUNT - COLUMN_PUBLIC_COUNT];
    double time, progress, range[2], acceleration[3];
    double aspect, spin, frame, fps, steps, lifetime;
} Content;

// The records are baked again after each period from `since`.
typedef struct Schedule {
    double since, period;
} Schedule;

static double schedule_last(Schedule schedule, double now) {
    if (schedule.period < LEAST_PERIOD || now < schedule.since)
        return now;
    double last =
        schedule.since + floor((now - schedule.since) / schedule.period) * schedule.period;
    return isfinite(last) ? last : now;
}

// Shortens the period until a quantity changes by no more than `most` in it.
static void schedule_limit(Schedule *schedule, double rate, double acceleration, double most) {
    while (schedule->period >= LEAST_PERIOD &&
           (rate + acceleration * schedule->period) * schedule->period > most)
        schedule->period /= 2;
}

static Range range_of(const Span *span, Column column, int part) {
    return sprites_range(span->item->now.sprites, column, span->first / BLOCK_ROWS, part);
}

static double magnitude(const Span *span, Column column, int part) {
    Range range = range_of(span, column, part);
    return fmax(0, fmax(range.max, -range.min));
}

// A row stands still until its epoch, so the shader can only go on from after the last one.
static void schedule_after(Schedule *schedule, const Span *span, Column epochs) {
    schedule->since = fmax(schedule->since, range_of(span, epochs, 0).max);
}

static double most_travel(const Span *span) {
    return MOST_VIEW_UNITS * span->item->view->unit / fabs(span->item->now.scale);
}

static double reference_progress(const Span *span) {
    Schedule schedule = {0, 1};
    for (int i = 0; i < 3; i++) {
        Range from = range_of(span, COLUMN_POSITION, i), to = range_of(span, COLUMN_TARGET, i);
        schedule_limit(&schedule, fmax(to.max - from.min, from.max - to.min), 0, most_travel(span));
    }
    return schedule_last(schedule, span->item->now.progress);
}

static void add_drift(Schedule *schedule, Content *content, const Span *span) {
    const Instant *now = &span->item->now;
    double age = elapsed(now->time, range_of(span, COLUMN_MOVED, 0).min);
    schedule_after(schedule, span, COLUMN_MOVED);
    for (int i = 0; i < 3; i++) {
        content->acceleration[i] = now->sprites->style.acceleration[i];
        double speed = magnitude(span, COLUMN_DRIFT, i) + magnitude(span, COLUMN_GAINED, i);
        double acceleration = fabs(content->acceleration[i]);
        schedule_limit(schedule, speed + acceleration * age, acceleration, most_travel(span));
    }
}

static void choose_instant(Recipe *recipe, Content *content, const Span *span) {
    const Instant *now = &span->item->now;
    const Style *style = &now->sprites->style;
    Schedule schedule = {-INFINITY, MOST_SECONDS};
    if (sprites_tween(now->sprites, TWEEN_ROWS))
        recipe->then.progress = content->progress = reference_progress(span);
    else if (recipe->extras & HAS_MOTION)
        add_drift(&schedule, content, span);
    if (recipe->angles && sprites_spin(now->sprites)) {
        content->spin = sprites_shared(now->sprites, COLUMN_SPIN);
        schedule_after(&schedule, span, COLUMN_TURNED);
        schedule_limit(&schedule, magnitude(span, COLUMN_SPIN, 0), 0, MOST_RADIANS);
    }
    if (recipe->phases && style->fps != 0) {
        content->fps = style->fps;
        schedule_after(&schedule, span, COLUMN_FRAMED);
        schedule_limit(&schedule, fabs(style->fps), 0, MOST_STEPS);
    }
    if (recipe->lives) {
        content->lifetime = sprites_shared(now->sprites, COLUMN_LIFETIME);
        schedule_after(&schedule, span, COLUMN_BORN);
    }
    if (schedule.since > -INFINITY)
        recipe->then.time = content->time = schedule_last(schedule, now->time);
}

// A record holds 45 bits, which is too few where a block's offset dwarfs its extent. Elsewhere the
// origin stays 0, so that equal coordinates in different blocks round alike.
static void choose_origin(Recipe *recipe, const Span *span) {
    Box box = block_box(&recipe->then, span->first / BLOCK_ROWS, recipe->then.time);
    for (int i = 0; i < 3; i++)
        if (isfinite(box.min[i]) && fabs(box.min[i]) > 4096 * (box.max[i] - box.min[i]))
            recipe->origin[i] = box.min[i];
}

static void choose_extras(Recipe *recipe, const Instant *now, Chunk *const *chunks) {
    const Sprites *sprites = now->sprites;
    recipe->angles = chunks[COLUMN_ROTATION] || chunks[COLUMN_SPIN] || chunks[COLUMN_TURN] ||
                     (chunks[COLUMN_TURNED] && sprites_spin(sprites));
    recipe->phases = now->texture &&
                     (chunks[COLUMN_FRAME] || (chunks[COLUMN_FRAMED] && sprites->style.fps != 0));
    recipe->lives = sprites_expire(sprites) && (chunks[COLUMN_LIFETIME] || chunks[COLUMN_BORN]);
    if (sprites_drift(sprites) || sprites_tween(sprites, TWEEN_ROWS))
        recipe->extras |= HAS_LOW | HAS_MOTION;
    if (!chunks[COLUMN_POSITION] || chunks[COLUMN_POSITION]->type != CHUNK_F4)
        recipe->extras |= HAS_LOW;
    if (recipe->angles || sprites->widths[COLUMN_SIZE])
        recipe->extras |= HAS_FORM;
    if (recipe->phases || recipe->lives)
        recipe->extras |= HAS_AGE;
}

void recipe_init(Recipe *recipe, const Span *span) {
    const Instant *now = &span->item->now;
    const Sprites *sprites = now->sprites;
    const Style *style = &sprites->style;
    Chunk *const *chunks = sprites->blocks[span->first / BLOCK_ROWS].chunks;
    Content content = {.rows = span->rows};
    *recipe = (Recipe){.then = *now};
    recipe->then.angle = 0; // the style's may be tweened, so it is a parameter
    choose_extras(recipe, now, chunks);
    choose_instant(recipe, &content, span);
    if (recipe->extras & HAS_LOW)
        choose_origin(recipe, span);

    for (int column = 0; column < COLUMN_COUNT; column++)
        content.generations[column] = chunks[column] ? chunks[column]->generation : 0;
    content.layout = recipe->extras | recipe->angles << 4 | recipe->phases << 5 |
                     recipe->lives << 6 | !sprites_tween(sprites, TWEEN_ROWS) << 7 |
                     sprites->widths[COLUMN_SIZE] << 8 | sprites->widths[COLUMN_VALUE] << 10;
    if (recipe->angles || recipe->extras & (HAS_MOTION | HAS_AGE))
        memcpy(content.past, sprites->past, sizeof content.past);
    if (sprites->widths[COLUMN_VALUE]) {
        sprites_value_range(sprites, content.range);
        content.colormap = style->colors ? ~style->colors->generation : (uint64_t)style->colormap;
    }
    if (sprites->widths[COLUMN_SIZE] == 1)
        content.aspect = now->aspect;
    if (recipe->phases) {
        content.frame = sprites_shared(sprites, COLUMN_FRAME);
        content.steps = style->loop ? instant_step_count(now) : 0;
    }
    recipe->content = hash_bytes(0, &content, sizeof content);
}
