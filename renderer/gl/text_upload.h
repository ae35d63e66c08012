// Puts an object's texts where shaders/kinds/glyph.glsl can read them.
#pragma once

#include "renderer/font/text_layout.h"
#include "renderer/gl/upload.h"

// The address of a TextLayoutRecord. A texel for each bitmap follows it, with where its levels
// are.
int32_t upload_text_layout(Uploader *uploader, const TextLayout *text_layout);
