// One round of a stable radix sort, by eight bits of the keys. The entries are cut into tiles, one
// for each group, and a group has one thread for each digit. See renderer/gl/depth_sort.c.
#include "workgroup.glsl"

uniform usamplerBuffer entries; // each a sprite's number and its key
uniform int entry_count, tile_size, tile_count, digit_shift;

// A row of GROUP_SIZE for each tile, and then one for the digits themselves.
layout(std430) buffer Counts {
    uint counts[];
};

int digit_of(uvec2 entry) {
    return int(entry.y >> digit_shift) & (GROUP_SIZE - 1);
}

int tile_start() {
    return group_number() * tile_size;
}

int tile_end() {
    return min(tile_start() + tile_size, entry_count);
}
