// Keeps motion continuous across a change. To rebase is to make the present state the stored
// initial one, so that a new rate or tween goes on from there. The terms of row_edit.h apply.
#pragma once

#include "server/scene/row_tween_edit.h"

// These stop tweens where they are: that of a key of the style or transform, or those of some rows.
bool stop_tween(Sprites *sprites, TweenKey key, double time);
bool stop_row_tweens(Sprites *sprites, TweenKey key, Selection selection, double time);
// With `keep_speed`, the rows keep what they have gained from the acceleration.
bool rebase_positions(Sprites *sprites, Selection selection, double time, bool keep_speed);
bool rebase_turns(Sprites *sprites, Selection selection, double time);
// For a flipbook that is about to play at `fps`, and to `loop` or not. The texture may be NULL.
bool rebase_frames(Sprites *sprites, const Texture *texture, double fps, bool loop, double time);
bool rebase_transform_position(Sprites *sprites, double time);
bool rebase_transform_rotation(Sprites *sprites, double time);

// For rows whose position, rotation or frame has just been set, and for new rows.
bool restart_positions(Sprites *sprites, Selection selection, double time);
bool restart_turns(Sprites *sprites, Selection selection, double time);
bool restart_frames(Sprites *sprites, Selection selection, double time);
bool restart_rows(Sprites *sprites, Selection selection, double time);

// Sets the tween of a key of the style or transform, and stops that key's rate.
bool begin_tween(Sprites *sprites, TweenKey key, const Tween *tween);
// The same for a column, whose rows go from their present values. It must exist, and be as wide as
// `targets`, which has a row for each of `part`, or for each of the object if that is NULL. A part
// must have been reserved, with rows_reserve_tweens().
bool rows_animate(Sprites *sprites, TweenKey key, const Selection *part, const Rows *targets,
                  Tween tween);
// Whether a rate has moved the column's rows, or may yet. If not, rows_animate() cannot fail for a
// part.
bool column_has_rate(const Sprites *sprites, TweenKey key);
