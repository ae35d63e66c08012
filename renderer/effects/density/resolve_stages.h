// The work of field_resolve(), whose stages are each shared out in bands.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/effects/effects.h"

// Of the pixels that have weight in one row.
typedef struct RowExtremes {
    double least, greatest; // they cross if there are none
} RowExtremes;

typedef struct Resolve {
    const Field *field;
    int level;            // that is being added to the one below it
    const double *values; // level 0's weights, or its means
    bool logarithmic;
    RowExtremes *extremes;  // on a log scale, of values above 0
    double range[2];        // of `values`
    const uint32_t *colors; // premultiplied
    size_t color_count;
    bool has_extremes;
    uint32_t key;
    Target *target;
} Resolve;

// Each takes a Resolve, and FIELD_BAND rows.
typedef void ResolveStage(void *resolve, size_t band);
ResolveStage KERNEL_VERSIONS(resolve_enlarge), KERNEL_VERSIONS(resolve_measure),
    KERNEL_VERSIONS(resolve_color);
