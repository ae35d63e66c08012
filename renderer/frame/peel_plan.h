// Translucent faces, and quads with `billboard: "none"`, can be large and cross anything, so no
// sort by their centres is right. They are *peeled*: each pixel keeps its PEEL_COUNT nearest layers
// of them, and all else is seen through those that lie in front of it. Whatever lies behind the
// last is sorted by centre. See primitives/peel_formula.h.
#pragma once

#include "renderer/frame/plan.h"

// For a layer whose spans are pending, and whose items begin at `first_item`. It peels nothing
// where the sort is right as it is.
void plan_peeling(Plan *plan, Layer *layer, size_t first_item);
