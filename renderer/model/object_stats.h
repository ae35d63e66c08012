// Sums up an object's chunks, for sprites_update_stats() and for finding what ends next.
#pragma once

#include "renderer/model/row_tweens.h"

#include <math.h>

// For a column that has tweens. Only the thread that owns the scene calls it.
TimerStats block_timer_stats(const Sprites *sprites, TweenKey key, size_t block);
// Likewise: the first end that is still to be reported, or infinity.
double sprites_next_end(const Sprites *sprites);

static inline double unreported_end(const Tween *tween) {
    return tween && !tween->ended ? tween_end(tween) : INFINITY;
}

static inline size_t timer_blocks(const Sprites *sprites, TweenKey key) {
    return sprites_has(sprites, tween_timers(key)) ? blocks_for(sprites->count) : 0;
}
