// Adaptive level of detail: how many rows can be drawn in a frame's time, from the frames so far.
#pragma once

#include "renderer/frame/render_job.h"

// Zeroed, it has learnt nothing.
typedef struct LodBudget {
    double rows;
    int votes; // frames in a row that could have had more rows, or if negative, fewer
} LodBudget;

// For Drawing.most_rows while the camera moves: 0 if the frame is quick enough whole.
size_t lod_budget_for(const LodBudget *lod_budget, const Frame *frame);
void lod_budget_update(LodBudget *lod_budget, const Drawing *drawing, const DrawStats *stats);
