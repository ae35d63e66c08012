// GLSL port of how renderer/model/animation.c reads a row at the scene's time, by row_formula.h.
// Emulated doubles are dear, so one product serves a tween or a drift, and one all three clocks.
#include "columns.glsl"
#include "formula.glsl"
#include "renderer/model/row_formula.h"

const float TAU = 2.0 * PI;

TimingRecord read_timing() {
    TimingRecord timing;
    int address = item.timing;
    READ_TimingRecord(timing, TIMING_TEXEL)
    return timing;
}

Wide elapsed_since(TimingRecord timing, Wide epochs) {
    return wide_positive(wide_normalized(wide_difference(wide(timing.time), epochs)));
}

// A tween is a drift at the speed `target - position`, for as long as its progress.
Wide row_travel(int row, Wide position, inout bool finite) {
    TimingRecord timing = read_timing();
    bool tweened = has(item.flags, FLAG_TWEENED);
    Wide speed = read_vector(block.sources[tweened ? COLUMN_TARGET : COLUMN_DRIFT], row, finite);
    Wide gained = read_vector(block.sources[COLUMN_GAINED], row, finite);
    uvec2 moved = read_double(block.sources[COLUMN_MOVED], row, timing.moved);
    Wide duration = elapsed_since(timing, wide(moved));
    if (tweened) {
        gained = wide_negated(position);
        duration = wide(timing.progress);
    }
    Wide halves = wide(timing.half_gain[0], timing.half_gain[1], timing.half_gain[2]);
    return drift_travel(wide_sum(speed, gained), halves, duration);
}

// In object space.
Wide row_position(int row, inout bool finite) {
    Wide position = read_vector(block.sources[COLUMN_POSITION], row, finite);
    if (MOTION && has(item.flags, FLAG_MOVES))
        position = wide_sum(position, row_travel(row, position, finite));
    return position;
}

// What changes with time, apart from the position.
struct Clocks {
    float angle; // not finite if the row has none
    int step;    // of its flipbook
    float life;  // the share of its lifetime that is left, as animated_lives() has it
};

// `turns` is the fraction of `phase / item.steps`, which serves where the phase is past an int.
int flipbook_step(Wide totals, float turns) {
    float rough = wide_floats(totals, 0).y;
    Wide units = wide_aligned(totals, max(totals.exponent, 0));
    int step = units.whole.y + int(floor(units.part.y));
    bool small = totals.exponent.y <= 0;
    if (!(abs(rough) < 1e18))
        return 0;
    if (!small && has(item.flags, FLAG_LOOP))
        return min(int(turns * float(item.steps)), item.steps - 1);
    step = small ? step : int(sign(rough)) * item.steps;
    return flipbook_wrap(step, item.steps, has(item.flags, FLAG_LOOP));
}

// The angle, the phase and the time left are each `start + rate * elapsed + extra`.
Clocks row_clocks(int row) {
    if (!CLOCKS || !has(item.flags, FLAG_CLOCKS))
        return Clocks(item.angle, item.step, item.life);
    TimingRecord timing = read_timing();
#define OWN(column, shared_value) read_double(block.sources[column], row, timing.shared_value)
#define RARE(column, shared_value) (EPOCHS ? OWN(column, shared_value) : timing.shared_value)
    uvec2 spin = RARE(COLUMN_SPIN, spin), rotation = OWN(COLUMN_ROTATION, rotation);
    uvec2 turn = RARE(COLUMN_TURN, turn), lifetime = OWN(COLUMN_LIFETIME, lifetime);
    Wide epochs =
        wide(RARE(COLUMN_TURNED, turned), RARE(COLUMN_FRAMED, framed), RARE(COLUMN_BORN, born));
    Wide starts = wide(turn, OWN(COLUMN_FRAME, frame), lifetime);
    Wide rates = wide(spin, timing.fps, double_of_float(floatBitsToUint(-1.0)));
    float lead = phase_lead(wide_fraction(starts).y, timing.fps.y > DOUBLE_SIGN, PHASE_NUDGE);
    Wide extras = wide(rotation, double_of_float(floatBitsToUint(lead)), uvec2(0));
    if (EPOCHS) {
        uvec2 played = read_double(block.sources[COLUMN_PLAYED], row, uvec2(0));
        starts = wide_normalized(wide_sum(starts, wide(uvec2(0), played, uvec2(0))));
    }
    Wide changes = wide_product(rates, elapsed_since(timing, epochs));
    Wide totals = wide_normalized(wide_sum(wide_sum(starts, changes), extras));
    Wide periods = wide(timing.per_turn, timing.per_book, uvec2(0));
    vec3 turns = wide_fraction(wide_product(periods, totals));
    vec3 rough = wide_floats(totals, 0);

    Clocks clocks;
    bool turned = double_is_finite(spin) && double_is_finite(rotation) && double_is_finite(turn);
    clocks.angle = abs(rough.x) <= TAU || !turned ? rough.x : turns.x * TAU;
    clocks.step = flipbook_step(totals, turns.y);
    float whole_life = float_of_double(lifetime, 0);
    clocks.life = life_left(rough.z, whole_life, double_is_nan(lifetime) || whole_life > 1e37);
    return clocks;
}
