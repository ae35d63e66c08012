// GLSL port of resolve_enlarge() in kernel_resolve.c: a level's sums at the size of the one below.

uniform sampler2D sums;
uniform vec4 levels[2]; // the finer and the coarser, as in splat.vert

out vec4 pixel;

void main() {
    ivec2 own = ivec2(gl_FragCoord.xy - levels[0].xy), corner = ivec2(levels[1].xy) + own / 2;
    ivec2 close = corner + own % 2, distant = corner + 1 - own % 2;
    vec4 sides = texelFetch(sums, ivec2(close.x, distant.y), 0) +
                 texelFetch(sums, ivec2(distant.x, close.y), 0);
    pixel = (9.0 * texelFetch(sums, close, 0) + 3.0 * sides + texelFetch(sums, distant, 0)) / 64.0;
}
