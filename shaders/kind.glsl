// What a file of kinds/ is written with. It defines two functions, named after its kind:
//
//   Mark name_mark(Pose pose)   under #ifdef MARKS
//   void name_paint(vec2 pixel, inout Paint paint)
//
// The first leaves what the second needs in variables that are declared PASSED. Those are flat
// outputs and inputs between two stages, and plain variables where one stage does both.
#include "batch.glsl"
#include "depth_key.glsl"
#include "formula.glsl"
#include "renderer/primitives/setup_formula.h"

struct Mark {
    Outline outline;
    vec3 band;   // as Band in renderer/primitives/kind.h
    uvec4 color; // straight
    float light; // what multiplies the colour of an additive one, in place of its alpha
    uint flags;  // those that its pixels need
};

// It comes set to the mark's colour and middle depth.
struct Paint {
    bool found;
    float z;
    uvec4 color;
    uvec4 texel;   // with FLAG_TEXTURED; premultiplied
    float cover;   // with FLAG_SOFT
    Triple normal; // with FLAG_LIT
};

const uint PAINT_FLAGS = (1u << KIND_SHIFT) - 1u;
const uint KIND_MASK = (1u << (RANK_SHIFT - KIND_SHIFT)) - 1u;

PASSED uint mark_color, mark_flags; // the flags have its kind and its item's rank above them
PASSED float mark_z, mark_light;

bool is_kind(uint own, int kind) {
    return KINDS_DRAWN == 1 || own == uint(kind);
}

uint ranked_key(float z, uint rank) {
    return (depth_key(z) & ~batch.rank_mask) | rank;
}

Lens batch_lens() {
    return Lens(batch.focal, batch.per_focal, batch.center.x, batch.center.y, batch.supersample,
                batch.perspective);
}

float pixels_per_unit(float z) {
    return batch.focal / lens_divisor(batch_lens(), z);
}

// Makes it the one pixel of the final picture that holds a place, with a share of its light.
void shrink_to_pixel(inout Mark mark, vec2 place, float share) {
    mark.outline = outline_shrink(batch_lens(), mark.outline, true, place.x, place.y);
    mark.band = vec3(0);
    mark.light *= share;
    mark.flags = uint(FLAG_TINY);
}

void paint_contact(inout Paint paint, Contact contact) {
    paint.found = contact.found;
    paint.z = contact.z;
    paint.normal = contact.normal;
}
