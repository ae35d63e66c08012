// From a field's sums to its range and its colours. Both back ends end a density pass with this.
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
    uint32_t key;
    Target *target;
} Resolve;

// Lays the coloured field over a target whose size is a multiple of its own, and keeps what
// densities_read() gives. False when memory runs out.
bool field_resolve(Field *field, Densities *state, const Plan *plan, Target *target, Pool *pool);

// Each takes a Resolve, and FIELD_BAND rows.
typedef void ResolveStage(void *resolve, size_t band);
ResolveStage KERNEL_VERSIONS(resolve_enlarge), KERNEL_VERSIONS(resolve_measure),
    KERNEL_VERSIONS(resolve_color);
