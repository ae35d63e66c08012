// Sums, to be blended into others.

uniform sampler2D sums;

out vec4 pixel;

void main() {
    pixel = texelFetch(sums, ivec2(gl_FragCoord.xy), 0);
}
