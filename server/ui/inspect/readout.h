// What is told of a sprite and of a user's marks, as lines of a name and a value.
#pragma once

#include "server/ui/inspect/inspection.h"

typedef struct LineSink {
    void (*take)(void *context, Text name, Text value);
    void *context;
} LineSink;

// Its position, its `value` and all of its data.
void read_out_row(const Sprites *sprites, size_t row, const double position[3], LineSink sink);
// The distances between neighbouring marks, and the angle at the second of three. With a cell or a
// box they are by the nearest periodic image, and also direct where that differs.
void read_out_measures(const Inspection *inspection, const ViewSettings *view, LineSink sink);
