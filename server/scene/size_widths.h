// A size is one number, two or three. Both ends of a tween need as many as either has.
#pragma once

#include "server/scene/row_edit.h"

// Makes `wider` numbers of `width` that mean the same. `aspect` is that of an AnimatedObject.
void size_widen(double size[3], int width, int wider, double aspect);
// A reference to the same sizes, with at least so many numbers. NULL when memory runs out.
Rows *sizes_widened(const Rows *sizes, int width, double aspect);
// These two are false when memory runs out. The first gives the style the size that it has by
// default, if it has none, and the second is for the column.
bool style_size_widen(Sprites *sprites, const AnimatedObject *now, int width);
bool column_sizes_widen(Sprites *sprites, int width, double aspect);
