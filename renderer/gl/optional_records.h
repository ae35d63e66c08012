// The records that only some items have. Each function returns its record's address.
#pragma once

#include "renderer/font/text_layout.h"
#include "renderer/gl/upload.h"

// `steps` are those of its flipbook.
int32_t upload_timing(Uploader *uploader, const AnimatedObject *now, int steps);
int32_t upload_facing(Uploader *uploader, const Item *item);
int32_t upload_joins(Uploader *uploader, const Item *item);
int32_t upload_mesh(Uploader *uploader, const Item *item);
// For any span of the item. `colors` is the address of its colour map, if it has one.
int32_t upload_faces(Uploader *uploader, const Span *span, int32_t colors);
// A texel for each bitmap follows the record, with where its levels are.
int32_t upload_text_layout(Uploader *uploader, const TextLayout *text_layout);

// A factor that may be past a float, as the result times 2^shift.
float split_factor(double factor, int32_t *shift);
