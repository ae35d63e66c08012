// The sums of one density pass, at the final picture's size. They are doubles, so no count or
// weight is too great or too small for them.
#pragma once

#include "base/arena.h"
#include "renderer/effects/density/plane.h"
#include "renderer/effects/density/splat_formula.h"
#include "renderer/frame/density_plan.h"

typedef struct Field {
    const Plan *plan;
    const Pass *pass;
    const Item *item; // the first; all are coloured alike
    const Span *spans;
    size_t span_count;
    size_t rows;                     // of its objects
    bool repeats;                    // some of those have periodic images
    bool levels_glows, levels_flats; // whether the wide ones go to coarser levels
    bool mean;                       // it is the weighted mean of a value
    bool categorical; // it is a total, and each pixel has the weighted mean of its rows' colours
    int width, height;
    Plane planes[FIELD_LEVELS];
    int level_count, band_count;
    size_t shown; // the sprites that field_add_up() found in view
    Arena arena;  // holds all the pass's memory, and is the pass's to finish
} Field;

// Its planes have sizes, but no memory.
void field_init(Field *field, const Plan *plan, const Pass *pass);
// Gives memory to the first planes. Unless they are sparse, it is not initialised. False when
// memory runs out.
bool field_alloc_planes(Field *field, int count, bool sparse);
// Memory that is not initialised, and goes with the field. NULL when it runs out.
void *field_alloc(Field *field, size_t size);

// Of a pixel of the final picture, in square units of the object's space.
double field_pixel_area(const Plan *plan, const Sprites *sprites);
Spreading span_spreading(const Field *field, const Span *span);
// True only if each of its sprites goes to the one pixel that holds its position.
bool span_is_points(const Field *field, const Span *span);
// And they have the first item's one weight, and no values.
bool span_is_counted(const Field *field, const Span *span);

static inline bool field_is_log(const Field *field) {
    return field->item->now.sprites->style.norm == NORM_LOG;
}

// Where a row of the picture starts in level 0.
static inline size_t field_row(const Field *field, int row) {
    return (size_t)(row + 1) * field->planes->pitch + 1;
}
