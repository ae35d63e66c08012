// Turns the counts into places: of each tile within its digit, and of each digit. It is one group.
#include "radix_sort.glsl"

shared uint through[GROUP_SIZE]; // the entries of this digit and those before it

void main() {
    int digit = thread_number();
    uint total = 0u;
    for (int tile = 0; tile < tile_count; tile++) {
        uint own = counts[tile * GROUP_SIZE + digit];
        counts[tile * GROUP_SIZE + digit] = total;
        total += own;
    }
    uint sum = total;
    for (int reach = 1; reach < GROUP_SIZE; reach *= 2) {
        through[digit] = sum;
        group_meet();
        sum += digit >= reach ? through[digit - reach] : 0u;
        group_meet();
    }
    counts[tile_count * GROUP_SIZE + digit] = sum - total;
}
