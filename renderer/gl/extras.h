// The records that only some items have. Each function returns its record's address.
#pragma once

#include "renderer/gl/shelf.h"

// `steps` are those of its flipbook.
int32_t shelf_timing(Shelf *shelf, const Instant *now, int steps);
int32_t shelf_facing(Shelf *shelf, const Item *item);
int32_t shelf_joins(Shelf *shelf, const Item *item);

// A factor that may be past a float, as the result times 2^shift.
float split_factor(double factor, int32_t *shift);
