#include "renderer/model/object_stats.h"

#include "renderer/model/chunk_stats.h"

// Whether a row that has arrived needs blending.
static bool rests_translucent(const Sprites *sprites, TweenKey key, size_t row, bool tweened) {
    Column column = tweened ? tween_targets(key) : tween_column(key);
    if (key == TWEEN_ROW_COLOR)
        return color_is_partial(*sprites_colors(sprites, column, row));
    double opacity;
    sprites_read(sprites, column, row, 1, &opacity);
    return isfinite(opacity) && opacity < 1;
}

static bool key_has_alpha(TweenKey key) {
    return key == TWEEN_ROW_COLOR || key == TWEEN_ROW_OPACITY;
}

// Whatever writes a row's value or target writes its timer too, so its chunk can keep all this.
static void summarize_timers(const Sprites *sprites, TweenKey key, size_t block, Chunk *chunk) {
    const Timer *timers = chunk->data;
    const bool shared = sprites_tween(sprites, key);
    TimerStats stats = {.next_end = INFINITY, .last_end = -INFINITY};
    for (size_t i = 0; i < chunk->rows; i++) {
        Tween tween;
        bool own = timer_read(timers[i], &tween), follows = shared && timers[i].code == 0;
        double end = tween_end(&tween);
        stats.next_end = own && !tween.ended ? MIN(stats.next_end, end) : stats.next_end;
        stats.last_end = own ? MAX(stats.last_end, end) : stats.last_end;
        stats.follows |= follows;
        if (key_has_alpha(key) && !stats.translucent)
            stats.translucent =
                rests_translucent(sprites, key, block * BLOCK_ROWS + i, own || follows);
    }
    chunk->stats = (ChunkStats){.timers = stats, .of_timers = true, .valid = true};
}

static bool is_translucent(TweenKey key, Chunk *chunk) {
    chunk_update_stats(chunk);
    return key == TWEEN_ROW_COLOR ? chunk->stats.translucent : chunk->stats.min[0] < 1;
}

TimerStats block_timer_stats(const Sprites *sprites, TweenKey key, size_t block) {
    Chunk *timers = *sprites_slot(sprites, tween_timers(key), block);
    if (timers && !(timers->stats.valid && timers->stats.of_timers))
        summarize_timers(sprites, key, block, timers);
    if (timers)
        return timers->stats.timers;
    const bool follows = sprites_tween(sprites, key);
    Chunk *last = *sprites_slot(sprites, follows ? tween_targets(key) : tween_column(key), block);
    return (TimerStats){INFINITY, -INFINITY, follows,
                        key_has_alpha(key) && is_translucent(key, last)};
}

// Whether a tween that has one of its ends in this chunk may need blending on its way.
static bool may_fade(TweenKey key, Chunk *chunk) {
    return is_translucent(key, chunk) || chunk->stats.clear;
}

static void total_tweens(const Sprites *sprites, TweenKey key, ObjectStats *stats) {
    const bool shows = key != TWEEN_ROW_COLOR || !sprites_have_values(sprites);
    bool translucent = false;
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        TimerStats timers = block_timer_stats(sprites, key, block);
        Chunk *targets = *sprites_slot(sprites, tween_targets(key), block);
        double end = timers.follows ? tween_end(sprites_tween(sprites, key)) : -INFINITY;
        end = MAX(end, timers.last_end);
        translucent |= timers.translucent;
        stats->tweens_until = MAX(stats->tweens_until, end);
        if (targets && key_has_alpha(key) && shows &&
            (may_fade(key, targets) ||
             may_fade(key, *sprites_slot(sprites, tween_column(key), block))))
            stats->fades_until = MAX(stats->fades_until, end);
    }
    if (key_has_alpha(key))
        *(key == TWEEN_ROW_COLOR ? &stats->translucent : &stats->faint) = translucent;
}

static void include_values(Chunk *chunk, bool log, double values[2]) {
    chunk_update_stats(chunk);
    double least = log ? chunk_least_positive(chunk) : chunk->stats.min[0];
    values[0] = MIN(values[0], least);
    values[1] = MAX(values[1], chunk->stats.max[0]);
}

static void include_array(const Rows *array, bool log, double values[2]) {
    for (size_t i = 0; array && i < blocks_for(array->count); i++)
        include_values(array->chunks[i], log, values);
}

static bool total_values(const Sprites *sprites, double values[2]) {
    const bool log = sprites->style.norm == NORM_LOG, own = sprites_have_element_values(sprites);
    const bool of_rows = own ? sprites_show_row_values(sprites) : sprites_have_values(sprites);
    values[0] = INFINITY;
    values[1] = -INFINITY;
    for (size_t i = 0; of_rows && i < blocks_for(sprites->count); i++)
        include_values(*sprites_slot(sprites, sprites_value_column(sprites), i), log, values);
    for (int table = 0; own && table < ELEMENT_TABLE_COUNT; table++)
        include_array(sprites_elements(sprites, table)->values, log, values);
    if (values[0] <= values[1])
        return true;
    values[0] = log ? 1 : 0;
    values[1] = log ? 10 : 1;
    return false;
}

void sprites_update_stats(Sprites *sprites) {
    if (sprites->stats.valid)
        return;
    ObjectStats stats = {.valid = true, .tweens_until = -INFINITY, .fades_until = -INFINITY};
    for (int column = 0; column < sprites_column_count(sprites); column++)
        for (size_t i = 0; sprites_has(sprites, column) && i < blocks_for(sprites->count); i++) {
            Chunk *chunk = *sprites_slot(sprites, column, i);
            if (!chunk || column_is_timers(column))
                continue;
            chunk_update_stats(chunk);
            stats.non_finite += column == COLUMN_POSITION ? chunk->stats.non_finite : 0;
            stats.faint |= column == COLUMN_OPACITY && chunk->stats.min[0] < 1;
            stats.translucent |= column == COLUMN_COLOR && chunk->stats.translucent;
        }
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        if (rows_tween(sprites, key))
            total_tweens(sprites, key, &stats);
    stats.has_values = total_values(sprites, stats.values);
    double sizes[2] = {0};
    include_array(sprites->links.elements.sizes, false, sizes);
    stats.widest_link = sizes[1];
    sprites->stats = stats;
}

double sprites_next_end(const Sprites *sprites) {
    double next = INFINITY;
    for (TweenKey key = 0; key < TWEEN_COUNT; key++)
        next = fmin(next, unreported_end(sprites_tween(sprites, key)));
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        for (size_t block = 0; block < timer_blocks(sprites, key); block++)
            next = fmin(next, block_timer_stats(sprites, key, block).next_end);
    return next;
}
