// Where an object's primitives can be, whatever their kinds. The object must have up-to-date stats.
#pragma once

#include "renderer/primitives/kind.h"

// Of the primitives of a part that belong to the blocks of rows from `first` to `end`, at this
// instant. `places` is where those rows are, in object space.
Bounds part_bounds(const AnimatedObject *now, const Kind *kind, Part part, size_t first, size_t end,
                   Box *places);
// For a span of rows: the depths in view space that their positions lie between.
Range span_depths(const Span *span);

// Holds the object's primitives and hit spheres from `time` to `until`, periodic images aside.
// Unless it `expires`, it holds at any later time too.
Bounds object_sweep(Object object, double time, double until, bool *expires);
// The least box about the live sprites at this instant. It reads the rows of moving objects.
Bounds animated_exact_bounds(const AnimatedObject *now);
// The same, with what sizes in world units add to each side kept apart.
Bounds animated_unpadded_bounds(const AnimatedObject *now, double *padding);

// How many periodic images an object has, itself included, and how far one lies from it.
size_t image_count(const Style *style, const RenderSettings *setting);
void image_shift(const Style *style, const RenderSettings *setting, size_t image, double shift[3]);
// Grows an object's bounds to hold its images.
void bounds_repeat(Bounds *bounds, const Style *style, const RenderSettings *setting);
