// The statistic of how many sprites showed. On the basic path the CPU counts instead.
#include "columns.glsl"

#if HAS_COMPUTE
layout(std430) buffer Shown {
    uint shown_count;
};
#endif

void count_shown(int count) {
#if HAS_COMPUTE
    if (count > 0 && has(item.flags, FLAG_COUNTED))
        atomicAdd(shown_count, uint(count));
#endif
}
