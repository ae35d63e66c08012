// A list of texts, set in the font once so that drawing them allocates nothing. It is a counted
// block that never changes. Lengths are in line heights, with y down.
#pragma once

#include "base/vector.h"
#include "renderer/font/stencil.h"

// A glyph that has ink. A caption's letters are in order of y, then of x.
typedef struct Letter {
    float x, y;       // its origin, from its caption's top left
    float slack;      // how much shorter its line is than the longest, for aligning them
    uint32_t stencil; // in `stencils`
} Letter;

// One text. Its rectangle holds its lines, and any ink that overhangs them.
typedef struct Caption {
    uint32_t first, count; // in `letters`
    float width, height;
} Caption;

typedef struct Lettering {
    VECTOR(Caption) captions;
    VECTOR(Letter) letters;
    VECTOR(const Stencil *) stencils;
    uint64_t generation; // no two letterings share one
    float width, height; // the greatest of any caption
    Ink ink;             // holds that of every stencil
} Lettering;

// The captions of `old`, which may be NULL, and then one for each text. NULL when memory runs out.
// It may be called from any thread.
const Lettering *lettering_extend(const Lettering *old, const Text *texts, size_t count);

static inline const Lettering *lettering_create(const Text *texts, size_t count) {
    return lettering_extend(NULL, texts, count);
}
