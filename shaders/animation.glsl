// GLSL port of how renderer/model/animation.c reads a row at the scene's time, by row_formula.h.
// Emulated doubles are dear, so one product serves a tween or a drift, and one all three clocks.
#include "row_tweens.glsl"
#include "renderer/model/row_formula.h"

const float TAU = 2.0 * PI;

// In object space. A tween is a drift at the speed `target - position`, for as long as its progress.
Wide row_position(int row, inout bool finite) {
    bool placed = true, paced = true;
    Wide position = read_vector(block.sources[COLUMN_POSITION], row, placed);
    if (MOTION && has(item.flags, FLAG_MOVES)) {
        TimingRecord timing = read_timing();
        Progress tween = row_progress(TWEEN_ROW_POSITION, row);
        uint speeds = tween.exists ? targets_of(TWEEN_ROW_POSITION) : block.sources[COLUMN_DRIFT];
        Wide speed = read_vector(speeds, row, paced);
        Wide gained = read_vector(block.sources[COLUMN_GAINED], row, paced);
        uvec2 moved = read_double(block.sources[COLUMN_MOVED], row, timing.moved);
        Wide duration = elapsed_since(timing, wide(moved));
        Wide halves = wide(timing.half_gain[0], timing.half_gain[1], timing.half_gain[2]);
        if (tween.exists) {
            gained = wide_negated(position);
            duration = tween.share;
            halves = wide(uvec2(0));
        }
        position = wide_sum(position, drift_travel(wide_sum(speed, gained), halves, duration));
        // So that it ends exactly. Without timers, upload_block() has seen to that.
        if (TIMERS && tween.exists && wide_floats(precise_difference(precise_of(1.0), duration), 0).x < 1e-12) {
            position = speed;
            placed = true;
        }
    }
    finite = finite && placed && paced;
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
    Progress tween = Progress(false, wide(uvec2(0)));
    if (TWEENS && source_exists(targets_of(TWEEN_ROW_ROTATION)))
        tween = row_progress(TWEEN_ROW_ROTATION, row);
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
    if (tween.exists) {
        uvec2 target = read_double(targets_of(TWEEN_ROW_ROTATION), row, uvec2(0));
        Wide angle = wide_normalized(wide_sum(tween_mix(wide(rotation), wide(target), tween.share), wide(turn)));
        totals.whole.x = angle.whole.x;
        totals.part.x = angle.part.x;
        totals.exponent.x = angle.exponent.x;
        rotation = wide_below(tween.share, precise_of(1.0)) ? rotation : target;
        spin = target; // which must be finite too
    }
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
