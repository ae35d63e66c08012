// What the `view` call sets.
#pragma once

#include "renderer/frame/frame.h"

typedef struct Backdrop {
    VIEW_TABLE(AS_MEMBER, AS_NOTHING)
    // backdrop_settle() derives these from the members above.
    Setting setting;
    Box box; // about the setting's cell
    bool has_box;
} Backdrop;

// By key.
extern const Member VIEW_MEMBERS[VIEW_COUNT];

Backdrop backdrop_default(void);
void backdrop_settle(Backdrop *backdrop);
