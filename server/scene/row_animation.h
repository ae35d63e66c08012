// Starts the tweens of a column. The terms of row_edit.h apply.
#pragma once

#include "server/scene/row_edit.h"

// The rows go from their present values, and their rates stop. The column must exist, and be as
// wide as `targets`, which has a row for each of `part`, or for each of the object if that is NULL.
// A part must have been reserved, with rows_reserve_tweens().
bool rows_animate(Sprites *sprites, TweenKey key, const Selection *part, const Rows *targets,
                  Tween tween);
// Whether a rate has moved the column's rows, or may yet. If not, rows_animate() cannot fail for a
// part.
bool column_has_rate(const Sprites *sprites, TweenKey key);
