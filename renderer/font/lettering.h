// A list of texts, set in the font once so that drawing them allocates nothing. It is a counted
// block that never changes. Lengths are in line heights, with y down.
#pragma once

#include "base/text.h"
#include "base/vector.h"

typedef struct Stencil Stencil;

// A glyph that has ink. Its origin is counted from its line's left end and its text's top.
typedef struct Letter {
    float x, y;
    float line_width; // lines are aligned as the sprite is anchored
    uint32_t stencil; // in `stencils`
} Letter;

// One text.
typedef struct Caption {
    uint32_t first, count; // in `letters`
    float width, height;
} Caption;

typedef struct Lettering {
    VECTOR(Caption) captions;
    VECTOR(Letter) letters;
    VECTOR(const Stencil *) stencils;
    // The greatest of any caption.
    uint32_t most_letters;
    float width, height;
} Lettering;

// The captions of `old`, which may be NULL, and then one for each text. NULL when memory runs out.
// It may be called from any thread.
const Lettering *lettering_extend(const Lettering *old, const Text *texts, size_t count);

static inline const Lettering *lettering_create(const Text *texts, size_t count) {
    return lettering_extend(NULL, texts, count);
}
