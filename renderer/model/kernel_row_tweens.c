// The loops that work out a run of rows' tweens. They have no branch, so that the compiler makes
// vectors of them.
#include "base/color.h"
#include "renderer/model/row_tweens.h"
#include "renderer/model/tween_formula.h"

// The low bits of a whole number below 2^52, which few processors can convert by the vector.
SIMD_INLINE Integer low_bits(double whole) {
    Integer bits;
    memcpy(&bits, &(double){whole + 0x1p52}, sizeof bits);
    return bits;
}

// With `once`, no timer loops. Returns whether one does.
SIMD_INLINE bool fill_progress(const Timer *restrict timers, size_t count, double time,
                               double shared, double *restrict progress, bool once) {
    Integer loops = 0;
    for (size_t i = 0; i < count; i++) {
        double code = timers[i].code, rounds = elapsed(time, timers[i].start) / timers[i].duration;
        Integer flags = low_bits(code), loop = flags & TIMER_LOOP;
        double own = tween_ease(rounds, once ? LOOP_ONCE : loop, (flags & TIMER_SMOOTH) != 0);
        own = rounds < INFINITY ? own : 1;
        progress[i] = code >= TIMER_CALL ? own : code == 0 ? shared : NO_TWEEN;
        loops |= code >= TIMER_CALL ? loop : 0;
    }
    return loops;
}

void KERNEL(timers_progress)(const Timer *timers, size_t count, double time, double shared,
                             double *progress) {
    if (fill_progress(timers, count, time, shared, progress, true))
        fill_progress(timers, count, time, shared, progress, false);
}

SIMD_INLINE void repeat_each(const double *restrict items, size_t count, size_t times,
                             double *restrict repeated) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < times; j++)
            repeated[i * times + j] = items[i];
}

SIMD_INLINE double number_at(const void *data, bool single, size_t index) {
    return single ? ((const UnalignedFloat *)data)[index] : ((const UnalignedDouble *)data)[index];
}

SIMD_INLINE void mix_each(const void *restrict from, bool from_single, const void *restrict to,
                          bool to_single, size_t count, const double *restrict progress,
                          double *restrict values) {
    for (size_t i = 0; i < count; i++) {
        double own = number_at(from, from_single, i);
        double mixed = tween_mix(own, number_at(to, to_single, i), progress[i]);
        values[i] = progress[i] == NO_TWEEN ? own : mixed;
    }
}

void KERNEL(mix_numbers)(const Chunk *from, const Chunk *to, size_t row, size_t count,
                         const double *progress, double *restrict values) {
    double spread[RUN_ROWS * 3] = {0};
    if (to->width == 3)
        repeat_each(progress, count, 3, spread);
    else
        repeat_each(progress, count, to->width, spread);
    const char *own = (const char *)from->data + row * chunk_row_size(from);
    const char *targets = (const char *)to->data + row * chunk_row_size(to);
    const bool own_single = from->type == CHUNK_F4, targets_single = to->type == CHUNK_F4;
    if (own_single && targets_single) // the usual case, which gets a loop of its own
        mix_each(own, true, targets, true, count * to->width, spread, values);
    else
        mix_each(own, own_single, targets, targets_single, count * to->width, spread, values);
}

void KERNEL(mix_colors)(const uint32_t *restrict to, size_t count, const double *restrict progress,
                        uint32_t *restrict colors) {
    for (size_t i = 0; i < count; i++) {
        uint32_t mixed = 0;
        for (int j = 0; j < 4; j++)
            mixed |= (uint32_t)tween_byte((int)color_channel(colors[i], j),
                                          (int)color_channel(to[i], j), MAX(progress[i], 0))
                     << (8 * j);
        colors[i] = mixed;
    }
}
