// Removes or reorders the rows of a version, with their links and their trails. The terms of
// row_edit.h apply.
#pragma once

#include "server/scene/row_edit.h"

// Rows that go: those listed, which rise and are below `end`, and all from `end` on.
typedef struct RemovedRows {
    const size_t *rows;
    size_t count, end;
} RemovedRows;

// Sorts the rows of an object in place, and leaves out repeats.
RemovedRows removed_among(const Sprites *sprites, size_t *rows, size_t count);

#define NO_ROW SIZE_MAX

// The rest close up.
bool rows_remove(Sprites *sprites, RemovedRows removed);
// For rows that new ones are about to replace in their places: only their links go.
bool rows_forget(Sprites *sprites, RemovedRows removed);
// Row i becomes what row `sources[i]` was, and no row is named twice. For a number past the end it
// is new: it has no links or trail, and the shared value in each column.
bool rows_reorder(Sprites *sprites, const uint32_t *sources, size_t count);

// Rows whose new numbers are wanted. Any may be NO_ROW.
enum { TRACKED_COUNT = 2 };
typedef struct TrackedRows {
    size_t rows[TRACKED_COUNT];
} TrackedRows;

// Gives each its number once the others have closed up, or NO_ROW if it goes.
void tracked_remove(TrackedRows *tracked, RemovedRows removed);
// Removes the rows that have expired, at no cost while none can have.
bool rows_remove_expired(Sprites *sprites, double time, TrackedRows *tracked);
// Notes when rows whose birth or lifetime has just been set will expire.
void rows_note_lives(Sprites *sprites, Selection selection);
