// Counts each tile's entries of each digit.
#include "radix_sort.glsl"

shared uint seen[GROUP_SIZE];

void main() {
    int thread = thread_number();
    seen[thread] = 0u;
    group_meet();
    for (int i = tile_start() + thread; i < tile_end(); i += GROUP_SIZE)
        atomicAdd(seen[digit_of(texelFetch(entries, i).xy)], 1u);
    group_meet();
    counts[group_number() * GROUP_SIZE + thread] = seen[thread];
}
