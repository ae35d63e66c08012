// The counts of splat_count.comp as a field's sums, which have a border.

uniform usamplerBuffer counts;
uniform int width;
uniform float weight_sign;

out vec4 pixel;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - 1;
    pixel = vec4(float(texelFetch(counts, at.y * width + at.x).x) * weight_sign);
}
