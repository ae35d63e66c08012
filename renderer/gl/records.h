// A span's rows, baked into the texels that shaders/pose.glsl reads.
#pragma once

#include "renderer/frame/plan.h"

typedef union Texel {
    float floats[4];
    uint32_t words[4];
} Texel;

// A record starts with its position and its colour. The first three add a texel each, in this
// order.
typedef enum Extra {
    HAS_MOTION = 1, // the velocity, or the way to the tween's target
    HAS_FORM = 2,   // width, height, angle and spin
    HAS_AGE = 4,    // the phase in fixed point, the seconds left to live, and 1 / lifetime
    HAS_LOW = 8,    // what floats cannot hold of the position: half a texel, after all the records
} Extra;

// How a span is baked. It follows from the span alone, so no picture depends on earlier ones.
typedef struct Recipe {
    Instant then;     // the records hold at this instant, and the shader goes on from it
    double origin[3]; // what their positions are measured from
    unsigned extras;
    bool angles, phases, lives; // whether these differ from row to row
    uint64_t content;           // a hash of all that goes into the records
} Recipe;

void recipe_init(Recipe *recipe, const Span *span);
// Fills records_size() texels.
void records_bake(const Recipe *recipe, const Span *span, Texel *texels);

static inline size_t recipe_stride(const Recipe *recipe) {
    return 1 + (size_t)__builtin_popcount(recipe->extras & (HAS_LOW - 1));
}

static inline size_t records_size(const Recipe *recipe, const Span *span) {
    return span->rows * recipe_stride(recipe) +
           (recipe->extras & HAS_LOW ? (span->rows + 1) / 2 : 0);
}

// A whole step, small enough that two can be added, and a fraction in 32 bits.
void split_phase(const Instant *now, double phase, uint32_t *step, uint32_t *fraction);

// The same direction, at a size that a float holds well.
static inline float small_angle(double angle) {
    return (float)(fabs(angle) > 2 * PI ? fmod(angle, 2 * PI) : angle);
}
