// The records of an item: all that its elements share.
#pragma once

#include "renderer/gl/upload.h"

typedef struct UploadedItem {
    int32_t address;
    unsigned features; // that a program needs to draw any of it
} UploadedItem;

UploadedItem upload_item(Uploader *uploader, const Item *item);
