// Reads a field's sums. See DensitySums in renderer/gl/density_accumulate.h.

uniform sampler2D sums;
uniform bool mean, has_lights;
uniform float light_scale;

// For a pixel of the picture.
vec4 sums_at(ivec2 at) {
    vec4 texel = texelFetch(sums, at + 1, 0);
    return has_lights ? texel : vec4(texel.xy, 0, 0);
}

// One float cannot span both kinds of sums, so a value is in one of two tiers: 1 for a weight that
// is in the units of the light sums.
struct Value {
    bool has_weight;
    int tier;
    float number; // the weight, or the mean
};

Value value_of(vec4 texel) {
    bool light = has_lights && abs(texel.x) < inversesqrt(light_scale);
    vec2 both = light ? texel.xy * light_scale + texel.zw : texel.xy + texel.zw / light_scale;
    return Value(both.x != 0.0, int(light && !mean), mean ? both.y / both.x : both.x);
}
