// GLSL port of how renderer/model/row_tweens.c reads a row's tweens, by tween_formula.h.
#include "columns.glsl"
#include "formula.glsl"
#include "renderer/model/tween_formula.h"

struct Progress {
    bool exists; // the row has a tween
    Wide share;
};

TimingRecord read_timing() {
    TimingRecord timing;
    int address = item.timing;
    READ_TimingRecord(timing, TIMING_TEXEL)
    return timing;
}

Wide elapsed_since(TimingRecord timing, Wide epochs) {
    return wide_positive(wide_normalized(wide_difference(wide(timing.time), epochs)));
}

uint targets_of(int key) {
    return block.sources[COLUMN_POSITION_TARGET + key];
}

// The low bits of a whole number from 1 to 2^52.
int low_bits(uvec2 value) {
    int shift = 1075 - int(value.y >> 20);
    uint high = (value.y & 0xfffffu) | 0x100000u;
    return int(shift >= 32 ? high >> (shift - 32) : value.x >> shift | high << 1 << (31 - shift));
}

Progress row_progress(int key, int row) {
    TimingRecord timing = read_timing();
    uvec2 common_share = timing.progress[key];
    Progress progress = Progress(common_share.y < DOUBLE_SIGN, wide(common_share));
    uint timers = block.sources[COLUMN_POSITION_TIMER + key];
    if (TIMERS && source_exists(timers)) {
        uvec2 start = read_double(timers, 3 * row, uvec2(0));
        uvec2 duration = read_double(timers, 3 * row + 1, uvec2(0));
        uvec2 code = read_double(timers, 3 * row + 2, uvec2(0));
        int flags = low_bits(code);
        Wide age = elapsed_since(timing, wide(start));
        Wide rounds = wide_product(age, wide_reciprocal(wide(duration)));
        Wide own = tween_ease(rounds, flags & TIMER_LOOP, (flags & TIMER_SMOOTH) != 0);
        bool instant = (duration.y & DOUBLE_INFINITY) == 0u;
        if (code.y << 1 != 0u)
            progress = Progress(float_of_double(code, 0) >= float(TIMER_CALL),
                                instant ? precise_of(1.0) : own);
    }
    progress.exists = progress.exists && source_exists(targets_of(key));
    return progress;
}

// For a key other than the position: from 0 to 1, and 0 in a row that has no tween.
float rough_progress(int key, int row) {
    if (!TWEENS || !source_exists(targets_of(key)))
        return 0.0;
    Progress progress = row_progress(key, row);
    return progress.exists ? wide_floats(progress.share, 0).x : 0.0;
}

// tween_mix(), in floats. It reads the target as read_float() does.
float rough_mix(float from, int key, int index, int shift, float progress) {
    if (!TWEENS || progress == 0.0)
        return from;
    float to = read_float(targets_of(key), index, shift);
    return progress < 1.0 ? from + (to - from) * progress : to;
}
