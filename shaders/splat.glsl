// What the two stages of a density pass share.
#include "formula.glsl"
#include "renderer/effects/density/splat_formula.h"

uniform Spreading spreading;

PASSED vec2 splat_center, splat_sides, splat_turn; // in the image that holds all the levels
// Its weight and its moment over the profile's sum; in the last two instead if it is light. A
// category's has a moment for each of red, green and blue.
PASSED vec4 splat_load;
