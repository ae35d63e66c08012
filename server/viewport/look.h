// A look: how one viewport's objects, clipping planes and background differ from the scene's. It is
// reference-counted and immutable, and NULL is the scene's own.
#pragma once

#include "renderer/frame/frame.h"
#include "server/viewport/restyle.h"

typedef struct LookEntry {
    ObjectLook changes;
    // A cache, for the scene's thread: the last version that it was applied to, and what came of
    // it.
    const Sprites *source, *styled;
    Error problem;
} LookEntry;

typedef struct Look {
    bool clips, has_background;
    int plane_count;
    double planes[MOST_PLANES][4];
    uint32_t background;
    DYN_ARRAY(LookEntry *) entries;
} Look;

// A look that nothing shares yet. NULL when memory runs out.
Look *look_copy(const Look *look);
// Replaces that object's changes in such a look. False when memory runs out.
bool look_set(Look *look, const ObjectLook *changes);

// NULL if the object is as in the scene.
LookEntry *look_find(const Look *look, Text id);
// Those of an object, which may be none.
ObjectLook look_changes(const Look *look, const Text *id);
bool look_hides(const Look *look, Text id);

// The object as it is seen, borrowed until the next call. Where the changes do not suit it, it is
// left as it is, and the entry has the `problem`.
Object look_object(const Look *look, Object object);
void look_apply_setting(const Look *look, RenderSettings *setting);
// Lets go of the rows that an entry was last applied to.
void look_entry_forget(LookEntry *entry);
