// Puts a shader's text together. It gets the constants and record layouts of the C headers, so no
// shader repeats them, and its `#include` lines take files of shaders/ and shared formulas.
#pragma once

#include "renderer/gl/device.h"

// A reference-counted block with a NUL at its end, or NULL when memory runs out. `features` are
// those of renderer/gl/shader_records.h, and `page_count` is that of the column cache.
char *source_create(const char *file, Features features, int page_count, GlPath path,
                    bool early_depth);
