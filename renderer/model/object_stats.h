// Sums up an object's chunks, for sprites_update_stats() and for finding what ends next.
#pragma once

#include "renderer/model/sprites.h"

// For a column that has tweens. Only the thread that owns the scene calls it.
TimerStats block_timer_stats(const Sprites *sprites, TweenKey key, size_t block);
