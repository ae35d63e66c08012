// Keeps an object's `derived` in step with the keys and columns that it follows from.
#pragma once

#include "base/error.h"
#include "renderer/model/sprites.h"

// `sprites` is a version that nothing shares, edited from `before`, whose `derived` it still has.
// `before` is NULL for a new object. It refuses a name that the object's data lacks.
bool sprites_derive(Sprites *sprites, const Sprites *before, Error *error);
