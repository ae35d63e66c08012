// Puts an object's texts where shaders/kinds/glyph.glsl can read them.
#pragma once

#include "renderer/font/lettering.h"
#include "renderer/gl/shelf.h"

// The address of a LetteringRecord. A texel for each stencil follows it, with where its levels are.
int32_t shelf_lettering(Shelf *shelf, const Lettering *lettering);
