// The records that only some items have. Each function returns its record's address.
#pragma once

#include "renderer/gl/upload.h"

// `steps` are those of its flipbook.
int32_t upload_timing(Uploader *uploader, const AnimatedObject *now, int steps);
int32_t upload_facing(Uploader *uploader, const Item *item);
int32_t upload_elements(Uploader *uploader, const Sprites *sprites,
                        int table); // one for each chunk
int32_t upload_joins(Uploader *uploader, const Item *item);

// A factor that may be past a float, as the result times 2^shift.
float split_factor(double factor, int32_t *shift);
