// The state of some resources at one moment, which is sent in place of the calls that led to it.
#pragma once

#include "clients/c/journal/mirror.h"

typedef struct SummaryItem {
    Resource *resource;
    bool present, is_new;
    uint64_t order;
    ObjectState object;
    const MsgpackWriter *call;
} SummaryItem;

// Zeroed, it is empty. Its items hold their resources as touches do.
typedef struct Summary {
    DYN_ARRAY(SummaryItem) items;
    DYN_ARRAY(ForeignCall) foreign;
    bool marks; // it ends a step
    bool failed;
    // Set by summary_capture().
    SceneState state; // with no objects or assets
    uint64_t view_keys;
    Arg timeline[METHOD_TIMELINE_KEY_COUNT];
} Summary;

void summary_add(Summary *summary, Resource *resource, bool is_new);
// Adds what some calls did, or what an earlier summary holds.
void summary_add_effects(Summary *summary, const Effects *effects);
void summary_add_summary(Summary *summary, const Summary *earlier);
// Leaves out the foreign calls that later ones outdate, and then the oldest while there are too
// many. Returns how many were needed and are lost.
size_t summary_trim(Summary *summary);
// About how many bytes it would take to send, as the mirror is now.
size_t summary_size(const Summary *summary, const Mirror *mirror);
// Takes the items' state, which shares its rows with the mirror, and puts them in order.
void summary_capture(Summary *summary, Mirror *mirror);
void summary_finish(Summary *summary, Mirror *mirror);

// Writes it as requests of at most `limit` bytes, and returns how many. They are one batch, so no
// frame or recorded step has only some of it, and `effects` gets what each of its calls touches. A
// resource that cannot be written is touched with an error.
size_t summary_write(const Summary *summary, size_t limit, MsgpackWriter *output, Effects *effects);
