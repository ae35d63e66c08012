// Lights a liquid's surface, and gives it to the depth test.
#include "liquid.glsl"
#if WITH_SHADOWS
#include "shadow_lookup.glsl"
#endif

uniform int rank, guard, for_color;
uniform float gloss;

out vec4 pixel;

float depth_at(ivec2 at) {
    return sample_at(at).depth;
}

float contact_depth(Projection proj, LiquidSample own, ivec2 at) {
    LiquidScale scale = liquid_scale(proj, own);
    ivec2 room = min(at, textureSize(samples, 0) - 1 - at);
    ivec2 stride = min(ivec2(HOLLOW_STRIDE * scale.samples), room);
    ivec2 across = ivec2(stride.x, 0), down = ivec2(0, stride.y);
    return liquid_contact_depth(own, scale, 0.5 * (depth_at(at - across) + depth_at(at + across)),
                                0.5 * (depth_at(at - down) + depth_at(at + down)));
}

void main() {
    read_batch();
    ivec2 at = ivec2(gl_FragCoord.xy) + guard, across = ivec2(1, 0), down = ivec2(0, 1);
    Projection proj = batch_proj();
    LiquidSample own = sample_at(at);
    if (!depth_in_range(proj, own.depth))
        discard;
    vec3 normal = liquid_normal(proj, float(at.x), float(at.y), own, depth_at(at - across),
                                depth_at(at + across), depth_at(at - down), depth_at(at + down));
    Lighting lighting = batch_lighting(gloss);
#if WITH_SHADOWS
    Receiver receiver = receiver_at(proj, float(at.x), float(at.y), own.depth, 0.0, lighting, normal,
                                    LIQUID_LIFT * liquid_scale(proj, own).radius, false);
    lighting.visibility = shadow_visibility(receiver, dot(normal, lighting.toward) > 0.0);
#endif
    vec3 albedo = vec3(color_split(uint(own.color)).rgb) / 255.0;
    float diffuse = min(light_diffuse(lighting, normal), 1.0);
    pixel = vec4(albedo * diffuse + light_specular(lighting, normal), 1);
    float depth = for_color != 0 ? contact_depth(proj, own, at) : own.depth;
    gl_FragDepth = uintBitsToFloat(ranked_key(depth, uint(rank)));
}
