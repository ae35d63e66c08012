// From a field's sums in main memory to its colours.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/effects/effects.h"

// Lays the coloured field over a target whose size is a multiple of its own, and keeps what
// densities_read() gives. False when memory runs out.
bool field_resolve(Field *field, Densities *state, const Plan *plan, Target *target,
                   ThreadPool *pool);
