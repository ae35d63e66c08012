// Recent pictures, so that a click can land in the one that a person saw.
#pragma once

#include "renderer/frame/frame.h"

// A picture that someone may click on. Zeroed, it is none.
typedef struct Showing {
    const Frame *frame; // it holds a reference
    uint64_t number, steps;
    bool lost; // it has no frame, though a person saw one, and no other may stand for it
} Showing;

// `from` may be NULL, for none.
void showing_set(Showing *showing, const Showing *from);

enum { MOST_REMEMBERED = 4096 };

// Zeroed, it is empty.
typedef struct History {
    struct {
        Showing showing;
        double time;
        size_t bytes; // about what it holds that the next does not
    } ring[MOST_REMEMBERED];
    size_t first, count, bytes;
    uint64_t last_number;
    bool lasting; // pictures stay as long as there is room, and not only for a second
} History;

void history_finish(History *history);
void history_add(History *history, const Showing *showing);
// NULL if it is too old.
const Showing *history_find(History *history, uint64_t number);
// Lets go of the pictures that came before this one.
void history_drop_before(History *history, uint64_t number);
// Lets go of all but the newest `count`.
void history_keep_last(History *history, size_t count);
// Lets go of what is too old, and returns the seconds until more is.
double history_expire(History *history);
