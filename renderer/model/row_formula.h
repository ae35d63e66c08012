// The rules for a row's drift, flipbook, lifetime, colour and billboard.
#pragma once

#include "base/formula.h"

// How far a row goes under constant acceleration.
FORMULA Precise drift_travel(Precise speed, Precise half_acceleration, Precise duration) {
    Precise mean_speed = precise_sum(speed, precise_product(half_acceleration, duration));
    return precise_product(mean_speed, duration);
}

// What a flipbook adds to the frame that it starts from, given that frame's fraction. Backwards, it
// enters a whole frame at that frame's end.
FORMULA Real phase_lead(Real fraction, bool backwards, Real nudge) {
    bool whole = fraction < nudge || 1.0 - fraction < nudge;
    return !backwards ? nudge : whole ? 1.0 - nudge : -nudge;
}

// The step that a flipbook shows, for a phase that is rounded down. GLSL has no remainder of a
// negative number.
FORMULA Integer flipbook_wrap(Integer phase, Integer steps, bool loops) {
    if (!loops)
        return CLAMP(phase, 0, steps - 1);
    Integer wrapped = (phase < 0 ? ~phase : phase) % steps;
    return phase < 0 ? steps - 1 - wrapped : wrapped;
}

// The share of its lifetime that a row has left. A lifetime of NaN or infinity is `immortal`.
FORMULA Real life_left(Real time_left, Real lifetime, bool immortal) {
    return immortal ? 1.0 : time_left > 0.0 ? time_left / lifetime : 0.0;
}

// The nearest colour to a place from 0 to 1 along a colour map, which is clamped.
FORMULA int colormap_index(Real place, Real last) {
    return int_of(CLAMP(place, 0.0, 1.0) * last + 0.5);
}

// The right of a billboard that follows a direction. It is parallel to the screen.
STRUCT(BillboardRight) {
    Real x, y;
};

// (x, y) is from its direction in view space, of unit length. `upright` is -1 where y is flipped.
FORMULA BillboardRight billboard_right(Real x, Real y, Real upright) {
    Real across = sqrt(x * x + y * y);
    return across > 1e-6 ? MAKE(BillboardRight)(-y / across * upright, x / across * upright)
                         : MAKE(BillboardRight)(1.0, 0.0); // it is seen end on
}
