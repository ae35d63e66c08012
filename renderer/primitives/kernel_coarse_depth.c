#include "renderer/primitives/coarse_depth.h"

#include "base/dynamic_array.h"

// Gives each cell the greatest of itself and the `reach` cells that follow it at this distance.
static void spread(int32_t *cells, size_t count, size_t distance, size_t reach) {
    for (size_t done = 0; done < reach;) {
        size_t step = MIN(done + 1, reach - done), ahead = step * distance;
        for (size_t i = 0; i + ahead < count; i++)
            cells[i] = MAX(cells[i], cells[i + ahead]);
        done += step;
    }
}

void KERNEL(coarse_depth_spread)(const CoarseDepth *coarse) {
    const size_t reach = (size_t)coarse->side >> coarse->shift;
    spread(coarse->cells, coarse_depth_count(coarse), 1, reach);
    spread(coarse->cells, coarse_depth_count(coarse), (size_t)coarse->columns, reach);
}
