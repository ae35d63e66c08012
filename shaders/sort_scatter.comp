// Moves each entry to its place. Those of one digit keep their order.
#include "radix_sort.glsl"

const int MASK_WORDS = GROUP_SIZE / 32;

layout(std430) writeonly buffer Moved {
    uvec2 moved[];
};

shared uint next_place[GROUP_SIZE];
shared uint holders[MASK_WORDS * GROUP_SIZE]; // for each digit, a bit for each thread that has it

void main() {
    int thread = thread_number(), own_word = thread / 32;
    uint own_bit = 1u << (thread % 32);
    next_place[thread] =
        counts[tile_count * GROUP_SIZE + thread] + counts[group_number() * GROUP_SIZE + thread];
    for (int word = 0; word < MASK_WORDS; word++)
        holders[word * GROUP_SIZE + thread] = 0u;

    for (int start = tile_start(); start < tile_end(); start += GROUP_SIZE) {
        bool present = start + thread < tile_end();
        uvec2 entry = texelFetch(entries, min(start + thread, entry_count - 1)).xy;
        int digit = digit_of(entry);
        group_meet();
        atomicOr(holders[own_word * GROUP_SIZE + digit], present ? own_bit : 0u);
        group_meet();
        int before = 0, sharers = 0;
        for (int word = 0; word < MASK_WORDS; word++) {
            uint bits = holders[word * GROUP_SIZE + digit];
            uint earlier = word < own_word ? ~0u : word == own_word ? own_bit - 1u : 0u;
            before += bitCount(bits & earlier);
            sharers += bitCount(bits);
        }
        uint place = next_place[digit] + uint(before);
        group_meet();
        holders[own_word * GROUP_SIZE + digit] = 0u;
        if (present)
            moved[place] = entry;
        if (present && before == sharers - 1)
            next_place[digit] = place + 1u;
    }
}
