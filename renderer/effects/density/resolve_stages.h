// The work of field_resolve(), whose stages are each shared out in bands.
#pragma once

#include "renderer/effects/density/coloring.h"

// The pixels of a row of the picture that may have weight. If they are `packed`, their numbers have
// been moved together at the row's start.
typedef struct RowPixels {
    int first, count;
    bool packed;
} RowPixels;

typedef struct Resolve {
    const Field *field;
    int level;                    // that is being added to the one below it
    int left, top, right, bottom; // its first and last pixels that are read
    const double *values;         // level 0's weights, or its means
    RowPixels *rows;
    FieldSummary summary;
    Coloring coloring;
    uint32_t key;
    Target *target;
} Resolve;

// Each takes a Resolve, and FIELD_BAND rows.
Task KERNEL_VERSIONS(resolve_enlarge), KERNEL_VERSIONS(resolve_measure),
    KERNEL_VERSIONS(resolve_color);
