// The statistic of how many sprites showed. On the basic path the CPU counts instead.
#include "columns.glsl"

#if HAS_COMPUTE
layout(std430) buffer VisibleCount {
    uint visible_count;
};
#endif

void count_visible(int count) {
#if HAS_COMPUTE
    if (count > 0 && has(item.flags, FLAG_COUNTED))
        atomicAdd(visible_count, uint(count));
#endif
}
