// Keeps motion continuous across a change: each `hold` folds the motion so far into the stored
// values, so that a new rate or tween goes on from there. The terms of row_edit.h apply.
#pragma once

#include "server/scene/row_edit.h"

// Stops a tween where it is.
bool hold_tween(Sprites *sprites, TweenKey key, double time);
// With `keep_speed`, the rows keep what they have gained from the acceleration.
bool hold_positions(Sprites *sprites, Selection selection, double time, bool keep_speed);
bool hold_turns(Sprites *sprites, Selection selection, double time);
// For a flipbook that is about to play at `fps`, and to `loop` or not. The texture may be NULL.
bool hold_frames(Sprites *sprites, const Texture *texture, double fps, bool loop, double time);
bool hold_transform_position(Sprites *sprites, double time);
bool hold_transform_rotation(Sprites *sprites, double time);

// For rows whose position, rotation or frame has just been set, and for new rows.
bool restart_positions(Sprites *sprites, Selection selection, double time);
bool restart_turns(Sprites *sprites, Selection selection, double time);
bool restart_frames(Sprites *sprites, Selection selection, double time);
bool restart_rows(Sprites *sprites, Selection selection, double time);

// NULL removes the key's tween, without holding it.
bool set_tween(Sprites *sprites, TweenKey key, const Tween *tween);
