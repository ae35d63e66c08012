// The records of an item: all that its elements share.
#pragma once

#include "renderer/gl/shelf.h"

typedef struct Shelved {
    int32_t address;
    unsigned features; // that a program needs to draw any of it
} Shelved;

Shelved shelf_item(Shelf *shelf, const Item *item);
