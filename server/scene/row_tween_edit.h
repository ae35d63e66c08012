// Changes to the hidden columns that hold rows' tweens. The terms of row_edit.h apply.
#pragma once

#include "server/scene/row_edit.h"

// NULL removes the object's tween of this key, without storing the value that it has reached.
bool set_tween(Sprites *sprites, TweenKey key, const Tween *tween);

// For a column that is being replaced or dropped: it has no tweens, and is no longer implicit.
void rows_release_column(Sprites *sprites, Column column);
// Removes these rows' tweens of a column, which may be any, without storing what they have reached.
bool rows_clear_tweens(Sprites *sprites, Column column, Selection selection);
bool rows_clear_run(Sprites *sprites, TweenKey key, RowRun run);
// Stores the values that a run has reached, given its progress. Its tweens are then to be cleared.
bool rows_store_progress(Sprites *sprites, TweenKey key, RowRun run, const double *progress);
// Gives these rows targets and a timer of their own.
bool rows_set_tweens(Sprites *sprites, TweenKey key, Selection selection, const Rows *targets,
                     const Tween *tween);
// After this, none of those can fail for these rows at this time. It changes no value, but
// the object counts as having tweens of the column from then on.
bool rows_reserve_tweens(Sprites *sprites, TweenKey key, Selection selection, const Rows *targets,
                         double time);

// So many rows of one value, as the style holds it. NULL when memory runs out.
Rows *rows_repeated(TweenKey key, size_t count, int width, const double *value);
// Makes an implicit column of the style's value, so that rows can part from it. They go on with
// the style's tween, if it has one. For a size, the style must have one.
bool rows_make_implicit(Sprites *sprites, TweenKey key);
// New rows have no tweens. In implicit columns they get what the style has, or is on its way to.
bool rows_restart_tweens(Sprites *sprites, Selection selection);
