// Shares the two phases of a frame out among threads. Each is false when memory runs out or the
// drawing is cancelled.
#pragma once

#include "renderer/cpu/bins.h"

// Bins the first wave of a zeroed BinnedFrame that has a plan, and any coarse depth. It must be
// finished even if this fails.
bool work_bin(BinnedFrame *work, ThreadPool *pool);
// Draws passes that need only their own tile, in the rows of the picture from the stretch's top to
// `bottom`, both of which are at the edge of a tile or of the picture. It bins their later
// waves, so passes must be drawn in their order.
bool work_draw(BinnedFrame *work, ThreadPool *pool, size_t first_pass, size_t end_pass,
               RowRange stretch, int bottom);
// Returns how many sprites were in view. The coarse depth stays.
size_t work_finish(BinnedFrame *work);
