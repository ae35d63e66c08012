// The layers of a pixel's peeled fragments: a k-buffer on cpu (Bavoil and others, 2007), and depth
// peeling on gl. A layer holds the fragments whose keys lie after the end of the layer before, up
// to its own end. They are blended by age, so coplanar ones share a layer and do not flicker.
//
// The layers are blended over what is solid. Any other fragment, of premultiplied colour c and
// alpha a, is then blended as usual, but with the colour c * (1 - f.alpha) + a * f, where f is the
// sum of the layers in front of it. That leaves those layers' own share as it was.
#pragma once

#include "base/formula.h"

// A float's bits from an integer that is ordered as the floats are, and the reverse.
FORMULA Ints flip_negative(Ints bits) {
    return bits ^ ((bits >> 31) & 0x7fffffff);
}

// The end of a layer that starts at this key. Its thickness is `tolerance` times its depth. An
// orthographic depth may be near 0 where its error is not, so it counts as one unit more.
FORMULA Ints peel_end(Ints key, float tolerance, bool orthographic, int rank_mask) {
    if (tolerance == 0.0F)
        return key;
    Floats z = floats_of_bits(flip_negative((key - 0x20000000) * 4));
    z += tolerance * (floats_abs(z) + (orthographic ? 1.0F : 0.0F));
    return ((flip_negative(floats_bits(z)) >> 2) + 0x20000000) | rank_mask;
}
