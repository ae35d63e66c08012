// What is told of a sprite and of a user's marks, as lines of a name and a value.
#pragma once

#include "server/ui/inspect/inspection.h"

// Its lines point into the scene or into themselves, so it must not be copied.
typedef struct Readout {
    int count;
    struct ReadoutLine {
        Text name, value;
        NumberText number;
        char text[2 * sizeof(SafeText) + 96];
    } lines[2 + MOST_DATA];
} Readout;

// Its position, its `value` and all of its data. With no object it has no lines.
void read_out_row(Readout *readout, const Sprites *sprites, size_t row, const double position[3]);
// The distances between neighbouring marks, and the angle at the second of three. With a cell or a
// box they are by the nearest periodic image, and also direct where that differs.
void read_out_measures(Readout *readout, const Inspection *inspection, const ViewSettings *view);
