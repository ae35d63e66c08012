// Merges a cell's pixels along one axis: first down, then across.
#include "ssao.glsl"

uniform bool across;

void main() {
    ivec2 own = ivec2(gl_FragCoord.xy), along = across ? ivec2(1, 0) : ivec2(0, 1);
    ivec2 first = own + own * along * (cell_side - 1);
    int column = across ? own.x : own.x / cell_side;
    float side = float(1 - 2 * (column + own.y & 1)), extreme = SSAO_OUTSIDE;
    Mean mean = mean_of(0.0);
    for (int i = 0; i < cell_side; i++)
        extreme = cell_extreme(extreme, depth_at(first + i * along), side);
    for (int i = 0; i < cell_side; i++)
        mean = cell_add(mean, extreme, depth_at(first + i * along), side, tolerance);
    pixel = vec4(cell_depth(mean));
}
