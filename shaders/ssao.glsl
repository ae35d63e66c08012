// What the SSAO stages share. They fetch depths for ssao_formula.h, as kernel_ssao.c does.
#include "formula.glsl"
#include "renderer/effects/ssao/ssao_formula.h"

uniform sampler2D depths; // of the pixels, or of the grid's cells
uniform int cell_side;
uniform float tolerance;

out vec4 pixel;

bool lies_in(sampler2D image, ivec2 at) {
    return all(lessThan(uvec2(at), uvec2(textureSize(image, 0))));
}

float depth_at(ivec2 at) {
    return lies_in(depths, at) ? texelFetch(depths, at, 0).x : SSAO_OUTSIDE;
}

// Its depth and occlusion.
vec2 cell_at(sampler2D cells, ivec2 at) {
    return lies_in(cells, at) ? texelFetch(cells, at, 0).xy : vec2(SSAO_OUTSIDE, 0);
}

// `tap` is a Tap.
Mean add_tap(Mean mean, ivec2 at, float depth, vec4 tap) {
    ivec2 reach = ivec2(tap.xy);
    return occlusion_add(mean, depth, depth_at(at + reach), depth_at(at - reach), tap.z, tap.w);
}
