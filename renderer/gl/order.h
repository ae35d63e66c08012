// Element buffers: the order in which a draw's sprites are drawn.
#pragma once

#include "renderer/frame/plan.h"

enum { QUAD_INDICES = 6 };

// Both fill the bound element buffer, and are false when memory runs out. Sprites are numbered
// through the draw's spans. A point's index is its number, and a quad's corners are 4n to 4n + 3.

// The quads from 0 to `sprites`, in turn.
bool order_in_turn(size_t sprites);
// From far to near. It may leave out sprites that cannot show, and sets how many indices it wrote.
bool order_far_to_near(const Plan *plan, const Span *spans, size_t span_count, size_t sprites,
                       bool points, size_t *index_count);
