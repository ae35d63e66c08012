// How many rows can be drawn in a frame's time, as learnt from the frames so far.
#pragma once

#include "renderer/frame/backend.h"

// Zeroed, it has learnt nothing.
typedef struct Ration {
    double rows;
    int votes; // frames in a row that could have had more rows, or if negative, fewer
} Ration;

// For Drawing.most_rows while the camera moves: 0 if the frame is quick enough whole.
size_t ration_for(const Ration *ration, const Frame *frame);
void ration_learn(Ration *ration, const Drawing *drawing, const DrawStats *stats);
