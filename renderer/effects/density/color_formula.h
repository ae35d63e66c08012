// Which of a colormap's colours a pixel of a field takes.
#pragma once

#include "base/formula.h"

// Of a range that has no width: values within this share of its one value take the middle colour.
#define FLAT_RANGE 1e-5

// `place` runs from 0 to 1 over the range. If that is `single`, it counts FLAT_RANGE from it.
FORMULA Ints color_step(Floats place, bool single, int color_count) {
    if (single)
        place = floats_choose(floats_abs(place) <= 1.0F, floats_of(0.5F), place);
    place = floats_min(floats_max(place, ZEROS), ONES);
    return to_ints(place * to_floats(ints_of(color_count - 1)) + 0.5F);
}
