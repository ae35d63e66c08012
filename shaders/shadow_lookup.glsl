// GLSL port of renderer/effects/shadows/shadow_lookup.h.
#include "formula.glsl"
#include "renderer/effects/shadows/shadow_formula.h"

const int SHADOW_MAP_VECTORS = 5;

uniform sampler2D shadow_atlas; // the maps' depths, each below the last
uniform vec4 shadow_maps[3 * SHADOW_MAP_VECTORS];
uniform int shadow_map_count;
uniform float shadow_strength;

ShadowMap read_shadow_map(int at) {
    vec4 a = shadow_maps[at], b = shadow_maps[at + 1], c = shadow_maps[at + 2];
    vec4 d = shadow_maps[at + 3], e = shadow_maps[at + 4];
    return ShadowMap(a.xyz, vec3(a.w, b.xy), vec3(b.zw, c.x), c.yzw, d.x, d.y, d.z, d.w, e.x, e.y,
                     e.z, e.w);
}

float shadow_blocked(ShadowMap map, ShadowProbe probe) {
    ivec2 first = ivec2(probe.left, probe.top + int(map.first_row));
    float depths[SHADOW_WINDOW * SHADOW_WINDOW];
    for (int y = 0; y < SHADOW_WINDOW; y++)
        for (int x = 0; x < SHADOW_WINDOW; x++)
            depths[y * SHADOW_WINDOW + x] = texelFetch(shadow_atlas, first + ivec2(x, y), 0).x;
    return shadow_filter(probe, depths);
}

float shadow_visibility(Receiver receiver, bool wanted) {
    float unknown = float(wanted), blocked = 0.0;
    for (int i = 0; i < shadow_map_count && unknown > 0.0; i++) {
        ShadowMap map = read_shadow_map(i * SHADOW_MAP_VECTORS);
        ShadowProbe probe = shadow_probe(map, receiver);
        float share = unknown * probe.weight;
        if (share > 0.0)
            blocked += share * shadow_blocked(map, probe);
        unknown -= share;
    }
    return 1.0 - blocked * shadow_strength;
}
