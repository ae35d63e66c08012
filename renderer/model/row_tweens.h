// The tweens of columns. Each row has a target and a timer of its own, in two hidden columns, so
// whatever moves rows moves their tweens too. A call that animates a whole column needs no timers:
// its rows follow the object's one Tween for that column.
#pragma once

#include "base/simd.h"
#include "renderer/model/sprites.h"

// A row of a column of timers. `code` is a whole number: 0 for a row that follows the object's
// Tween, if there is one, or else the number of its call times TIMER_CALL, plus a Loop and flags.
typedef struct __attribute__((packed)) Timer {
    double start, duration, code;
} Timer;

enum {
    TIMER_LOOP = 3, // a mask
    TIMER_NONE = 3, // the whole code of a row that has no tween, whatever the object has
    TIMER_SMOOTH = 4,
    TIMER_ENDED = 8,
    TIMER_CALL = 16,
};

// The progress of a row that has no tween.
#define NO_TWEEN (-1.0)

static inline double elapsed(double time, double since) {
    return time > since ? time - since : 0;
}

// The functions that take a key take one below ROW_TWEEN_COUNT.
static inline Column tween_column(TweenKey key) {
#define AS_TWEENED_COLUMN(id, name) COLUMN_##id,
    return (const Column[]){TWEENED_COLUMNS(AS_TWEENED_COLUMN)}[key];
}

static inline Column tween_targets(TweenKey key) {
    return (Column)(COLUMN_POSITION_TARGET + key);
}

static inline Column tween_timers(TweenKey key) {
    return (Column)(COLUMN_POSITION_TIMER + key);
}

static inline bool column_is_timers(Column column) {
    return column >= COLUMN_POSITION_TIMER && column < COLUMN_COUNT;
}

// The key of a column, or ROW_TWEEN_COUNT if it cannot be animated.
TweenKey column_tween(Column column);

// False if no row has a tween of this column.
static inline bool rows_tween(const Sprites *sprites, TweenKey key) {
    return sprites->widths[tween_targets(key)];
}

static inline bool any_rows_tween(const Sprites *sprites) {
    static const uint8_t NONE[ROW_TWEEN_COUNT];
    return memcmp(&sprites->widths[COLUMN_POSITION_TARGET], NONE, sizeof NONE) != 0;
}

// A block's targets, or NULL if none of its rows has a tween.
static inline const Chunk *block_targets(const Sprites *sprites, TweenKey key, size_t block) {
    return rows_tween(sprites, key) ? *sprites_slot(sprites, tween_targets(key), block) : NULL;
}

// Whether the rows' positions change with time.
static inline bool sprites_move(const Sprites *sprites) {
    return sprites_drift(sprites) || rows_tween(sprites, TWEEN_ROW_POSITION);
}

// False if no row of the block can drift, as when they all follow the object's Tween.
static inline bool block_drifts(const Sprites *sprites, size_t block) {
    return sprites_drift(sprites) && (!sprites_tween(sprites, TWEEN_ROW_POSITION) ||
                                      *sprites_slot(sprites, COLUMN_POSITION_TIMER, block));
}

// From 0 at its start to 1 at its end, eased; NO_TWEEN for NULL.
double tween_progress(const Tween *tween, double time);
// When it has its last value: never, if it loops.
double tween_end(const Tween *tween);
Timer timer_of(const Tween *tween);
// False if the row has no timer of its own.
bool timer_read(Timer timer, Tween *tween);

// For a run of rows. False, with `progress` not filled, if none of their block has a tween.
bool rows_progress(const Sprites *sprites, TweenKey key, double time, size_t row, size_t count,
                   double *progress);
// The column's numbers, with that progress, or NULL for none.
void rows_mix(const Sprites *sprites, TweenKey key, size_t row, size_t count,
              const double *progress, double *values);
// Those two together: a run of the column at this time, with no drift or spin.
void rows_read_tweened(const Sprites *sprites, TweenKey key, double time, size_t row, size_t count,
                       double *values);
// The same two for colours. The first changes those that it is given.
void rows_mix_colors(const Sprites *sprites, size_t row, size_t count, const double *progress,
                     uint32_t *colors);
void rows_read_colors(const Sprites *sprites, double time, size_t row, size_t count,
                      uint32_t *colors);
// As sprites_range(), but for all time.
Range tweened_range(const Sprites *sprites, TweenKey key, size_t block, int part);

// `shared` is the progress of the rows that follow the object's Tween.
typedef void ProgressKernel(const Timer *timers, size_t count, double time, double shared,
                            double *progress);
ProgressKernel KERNEL_VERSIONS(timers_progress);
// `row` counts in the chunks.
typedef void MixKernel(const Chunk *from, const Chunk *to, size_t row, size_t count,
                       const double *progress, double *values);
MixKernel KERNEL_VERSIONS(mix_numbers);
typedef void ColorMixKernel(const uint32_t *to, size_t count, const double *progress,
                            uint32_t *colors);
ColorMixKernel KERNEL_VERSIONS(mix_colors);
