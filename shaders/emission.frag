// A pass's summed emission, to be added to the picture and so rounded once. Its alpha is the least
// that can carry it: that of its brightest channel.

uniform sampler2D emission;

out vec4 pixel;

void main() {
    vec3 sum = texelFetch(emission, ivec2(gl_FragCoord.xy), 0).rgb;
    pixel = vec4(sum, max(max(sum.r, sum.g), sum.b));
}
