#include "renderer/model/row_tweens.h"

#include "renderer/model/tween_formula.h"

TweenKey column_tween(Column column) {
    TweenKey key = 0;
    while (key < ROW_TWEEN_COUNT && tween_column(key) != column)
        key++;
    return key;
}

double tween_progress(const Tween *tween, double time) {
    if (!tween)
        return NO_TWEEN;
    double rounds = elapsed(time, tween->start) / tween->duration;
    return isfinite(rounds) ? tween_ease(rounds, tween->loop, tween->smooth) : 1;
}

double tween_end(const Tween *tween) {
    return tween->loop == LOOP_ONCE ? tween->start + tween->duration : INFINITY;
}

Timer timer_of(const Tween *tween) {
    uint64_t flags = tween->loop + tween->smooth * TIMER_SMOOTH + tween->ended * TIMER_ENDED;
    return (Timer){tween->start, tween->duration, (double)(tween->call * TIMER_CALL + flags)};
}

bool timer_read(Timer timer, Tween *tween) {
    uint64_t code = (uint64_t)(int64_t)timer.code;
    *tween = (Tween){.call = code / TIMER_CALL,
                     .start = timer.start,
                     .duration = timer.duration,
                     .loop = (Loop)(code & TIMER_LOOP),
                     .smooth = code & TIMER_SMOOTH,
                     .ended = code & TIMER_ENDED};
    return tween->call;
}

bool rows_progress(const Sprites *sprites, TweenKey key, double time, size_t row, size_t count,
                   double *progress) {
    if (!block_targets(sprites, key, row / BLOCK_ROWS))
        return false;
    const Chunk *timers = sprites_chunk(sprites, tween_timers(key), row);
    double shared = tween_progress(sprites_tween(sprites, key), time);
    if (timers) {
        const Timer *first = (const Timer *)timers->data + row % BLOCK_ROWS;
        KERNEL_CHOSEN(timers_progress)(first, count, time, shared, progress);
    }
    for (size_t i = 0; !timers && i < count; i++)
        progress[i] = shared;
    return true;
}

void rows_mix(const Sprites *sprites, TweenKey key, size_t row, size_t count,
              const double *progress, double *values) {
    if (!progress) {
        sprites_read(sprites, tween_column(key), row, count, values);
        return;
    }
    const Chunk *own = sprites_chunk(sprites, tween_column(key), row);
    const Chunk *targets = sprites_chunk(sprites, tween_targets(key), row);
    KERNEL_CHOSEN(mix_numbers)(own, targets, row % BLOCK_ROWS, count, progress, values);
}

void rows_read_tweened(const Sprites *sprites, TweenKey key, double time, size_t row, size_t count,
                       double *values) {
    double progress[RUN_ROWS];
    bool tweens = rows_progress(sprites, key, time, row, count, progress);
    rows_mix(sprites, key, row, count, tweens ? progress : NULL, values);
}

void rows_mix_colors(const Sprites *sprites, size_t row, size_t count, const double *progress,
                     uint32_t *colors) {
    const uint32_t *targets = sprites_colors(sprites, COLUMN_COLOR_TARGET, row);
    KERNEL_CHOSEN(mix_colors)(targets, count, progress, colors);
}

void rows_read_colors(const Sprites *sprites, double time, size_t row, size_t count,
                      uint32_t *colors) {
    double progress[RUN_ROWS];
    memcpy(colors, sprites_colors(sprites, COLUMN_COLOR, row), count * sizeof *colors);
    if (rows_progress(sprites, TWEEN_ROW_COLOR, time, row, count, progress))
        rows_mix_colors(sprites, row, count, progress, colors);
}

Range tweened_range(const Sprites *sprites, TweenKey key, size_t block, int part) {
    Range own = sprites_range(sprites, tween_column(key), block, part);
    const Chunk *targets = block_targets(sprites, key, block);
    return targets ? (Range){MIN(own.min, targets->stats.min[part]),
                             MAX(own.max, targets->stats.max[part])}
                   : own;
}
