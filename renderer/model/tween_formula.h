// The rules of a tween: a value that goes from one end to the other as the clock runs.
#pragma once

#include "base/formula.h"
#include "base/keys/enums.h"

// Keeps rounding from holding a repeating tween at the end of a round that is over.
#define ROUND_NUDGE 1e-10

// From 0 at its start to 1 at its end, eased. `rounds` is the time since its start, which is not
// negative, over its duration.
FORMULA Precise tween_ease(Precise rounds, Integer loop, bool smoothly) {
    Precise one = precise_of(1.0), two = precise_of(2.0);
    Precise whole_rounds = precise_floor(precise_sum(rounds, precise_of(ROUND_NUDGE)));
    Precise round_trips = precise_floor(precise_product(rounds, precise_of(0.5)));
    Precise in_trip = precise_difference(rounds, precise_product(round_trips, two));
    Precise once = precise_below(rounds, one) ? rounds : one;
    Precise repeated = precise_positive(precise_difference(rounds, whole_rounds));
    Precise bounced = precise_below(in_trip, one) ? in_trip : precise_difference(two, in_trip);
    Precise u = loop == LOOP_ONCE ? once : loop == LOOP_REPEAT ? repeated : bounced;
    Precise slope = precise_difference(precise_of(3.0), precise_product(two, u));
    return smoothly ? precise_product(precise_product(u, u), slope) : u;
}

// Exact at both ends, and where they are equal.
FORMULA Precise tween_mix(Precise from, Precise to, Precise progress) {
    Precise way = precise_product(precise_difference(to, from), progress);
    return precise_below(progress, precise_of(1.0)) ? precise_sum(from, way) : to;
}

// One channel of a colour, from 0 to 255.
FORMULA int tween_byte(int from, int to, Real progress) {
    return int_of(real_of(from) + real_of(to - from) * progress + 0.5);
}
