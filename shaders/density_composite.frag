// Lays a coloured field on the target, at one depth.

uniform sampler2D colors; // at the final picture's size
uniform int supersample, key;

out vec4 pixel;

void main() {
    pixel = texelFetch(colors, ivec2(gl_FragCoord.xy) / supersample, 0);
    gl_FragDepth = intBitsToFloat(key);
}
