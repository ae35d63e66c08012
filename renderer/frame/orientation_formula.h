// Which way a billboard that follows a direction faces.
#pragma once

#include "base/formula.h"

// Its right, which is parallel to the screen.
STRUCT(BillboardRight) {
    Real x, y;
};

// (x, y) is from its direction in view space, of unit length. `upright` is -1 where y is flipped.
FORMULA BillboardRight billboard_right(Real x, Real y, Real upright) {
    Real across = sqrt(x * x + y * y);
    bool end_on = !(across > 1e-6);
    BillboardRight right;
    right.x = end_on ? 1.0 : -y / across * upright;
    right.y = end_on ? 0.0 : x / across * upright;
    return right;
}
