// The scene as it was at past `step` marks. States share the chunks that did not change, and older
// ones are thinned to stay within a size. Unless a function says otherwise, it is for the scene's
// thread.
#pragma once

#include "base/dynamic_array.h"
#include "base/error.h"
#include "base/platform/thread.h"
#include "server/scene/scene_state.h"

typedef struct KeptStep {
    const SceneState *state; // without its series, which the present scene has whole
    double step;
    size_t bytes; // that it holds and the next does not
} KeptStep;

typedef struct History {
    size_t limit;       // in bytes; with 0, nothing is kept
    bool yields;        // steps are left out where keeping them all would slow a program down
    double credit, fed; // the seconds that it may spend, and when they were last added to

    Lock lock; // for the rest
    DYN_ARRAY(KeptStep) kept;
    size_t bytes;
} History;

void history_init(History *history);
void history_finish(History *history);
// Gives up steps until it is within the limit, and leaves room in the budget.
void history_set_limit(History *history, size_t limit, bool yields);
// Just after a mark. It replaces any kept steps from that number on.
void history_add(History *history, Scene *scene);
// From any thread: gives up steps until the budget has room for `size`. False if it had none.
bool history_reclaim(History *history, size_t size);

size_t history_count(History *history);
// The nearest kept step at or before this one, or with `after` at or after it. NAN if none is.
double history_nearest(History *history, double step, bool after);
// A reference to that step's state. NULL, with an error that names the nearest, if it is not kept.
const SceneState *history_state(History *history, double step, Error *error);
