// The sprites that one user has marked and selected.
#pragma once

#include "renderer/pick.h"
#include "server/scene/spatial_query.h"
#include "server/ui/inspect/row_set.h"

enum { MAX_MARKS = 3 };

typedef struct Mark {
    RowSet row;
    double born;     // or NaN, if the object's rows have no ages of their own
    double shift[3]; // to the periodic image that was clicked
    // As of the last inspection_update(). The object is borrowed, and NULL if the sprite is gone.
    const Sprites *sprites;
    size_t index;
    double position[3];
} Mark;

// Zeroed, it has none.
typedef struct Inspection {
    Mark marks[MAX_MARKS];
    int mark_count;
    bool tracks; // the user's camera follows the last mark
    DYN_ARRAY(RowSet) selection;
    size_t selected;
} Inspection;

// Marks the hit, or takes its mark away unless that `stays`. A fourth mark starts afresh.
// `time` is that of the hit's frame.
void inspection_mark(Inspection *inspection, Scene *scene, const Hit *hit, double time, bool stays);
void inspection_unmark(Inspection *inspection);
// In place of the last selection. With no hits, or no memory, it has none.
void inspection_select(Inspection *inspection, const QueryHit *hits, size_t count);
void inspection_update(Inspection *inspection, Scene *scene);

// The selected rows of one object, as they are now. Some may be NO_ROW.
typedef struct SelectedRows {
    Object object;
    const size_t *rows;
    size_t count;
} SelectedRows;

// Reference-counted and immutable, so any thread may read it.
typedef struct SelectedNow {
    double time;
    SafeText axes[3]; // their labels, or x, y and z
    size_t count;
    SelectedRows objects[];
} SelectedNow;

// NULL when memory runs out.
const SelectedNow *inspection_selected(Inspection *inspection, Scene *scene);
// False for a row that is missing or has expired.
bool row_world_position(const AnimatedObject *now, size_t row, double position[3]);
