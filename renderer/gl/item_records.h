// The records of an item: all that its elements share.
#pragma once

#include "renderer/gl/upload.h"

typedef struct UploadedItem {
    int32_t address;
    Features features; // that a program needs to draw any of it
} UploadedItem;

// For any of the item's spans.
UploadedItem upload_item(Uploader *uploader, const Span *span);
// Widens them to those of a general variant. There are few of those, so few are ever compiled.
Features general_features(Features features);
