// Which categories of an object's `color_by` column belong to rows that pass its `where`.
#pragma once

#include "renderer/model/sprites.h"

enum { MAX_SWATCHES = 128 };

// Kept from picture to picture, so that rows which have not changed are not read again.
typedef struct DrawnCategories {
    uint64_t source; // a hash of what they were found in
    size_t count;
    uint32_t codes[MAX_SWATCHES]; // of the first of them, in rising order
} DrawnCategories;

// For an object with up-to-date stats that is coloured by texts. When memory runs out it has none.
void drawn_categories_update(DrawnCategories *drawn, const Sprites *sprites);
