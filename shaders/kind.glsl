// What a file of kinds/ is written with. It defines two functions, named after its kind:
//
//   PrimitiveSetup name_setup(Pose pose)   under #ifdef SETUP_STAGE
//   void name_shade(vec2 pixel, inout Material material)
//
// The first leaves what the second needs in variables that are declared PASSED. Those are flat
// outputs and inputs between two stages, and plain variables where one stage does both.
#include "batch.glsl"
#include "depth_key.glsl"
#include "formula.glsl"
#include "renderer/primitives/light_formula.h"
#include "renderer/primitives/setup_formula.h"

struct PrimitiveSetup {
    ScreenBounds bounds;
    vec3 band;      // as Band in renderer/primitives/kind.h
    uvec4 color;    // straight
    float emission; // what multiplies the colour of an additive one, in place of its alpha
    uint flags;     // those that its pixels need
};

// It comes set to the setup's colour and middle depth.
struct Material {
    bool found;
    float z;
    uvec4 color;
    uvec4 texel;    // with FLAG_TEXTURED; premultiplied
    float coverage; // with FLAG_SOFT
    Float3 normal;  // with FLAG_LIT
    float lift;     // likewise
    bool lit;       // it comes set to FLAG_LIT
};

const uint FRAGMENT_FLAGS = (1u << KIND_SHIFT) - 1u;
const uint KIND_MASK = (1u << (RANK_SHIFT - KIND_SHIFT)) - 1u;

PASSED uint setup_color, setup_flags; // the flags have its kind and its item's rank above them
PASSED float setup_z, setup_emission, setup_gloss;
#if WITH_SHADOWS
PASSED uint setup_shadowed;
#endif

bool is_kind(uint own, int kind) {
    return KINDS_DRAWN == 1 || own == uint(kind);
}

uint ranked_key(float z, uint rank) {
    return (depth_key(z) & ~batch.rank_mask) | rank;
}

Projection batch_proj() {
    return Projection(batch.focal, batch.per_focal, batch.center.x, batch.center.y,
                      batch.supersample, batch.perspective, batch.pixel_scale.xyz, batch.pixel_scale.w);
}

Lighting batch_lighting(float gloss) {
    return Lighting(batch.toward_light, batch.halfway, gloss, 1.0,
                    fill_light(batch.toward_light.z));
}

float pixels_per_unit(float z) {
    return batch.focal / clip_w(batch_proj(), z);
}

// Makes it the one pixel of the final picture that holds a place, with a share of its emission.
void shrink_to_pixel(inout PrimitiveSetup setup, vec2 place, float share) {
    setup.bounds = bounds_shrink(batch_proj(), setup.bounds, true, place.x, place.y);
    setup.band = vec3(0);
    setup.emission *= share;
    setup.flags = uint(FLAG_TINY);
}

void material_from_hit(inout Material material, RayHit hit) {
    material.found = hit.found;
    material.z = hit.z;
    material.normal = hit.normal;
}
