// A call that is being answered. One that takes time holds its own connection and no other.
#pragma once

#include "server/live/world.h"

// More rows than this are worked through off the network thread.
enum { MANY_ROWS = 1 << 14 };

typedef struct Ask Ask;
typedef void (*AskStep)(Ask *ask);

// A step writes `result`, or sets the call's error.
struct Ask {
    Net *net;
    Connection *connection;
    AskStep reply; // the last step of every call

    Message message;
    Writer result;
    void *task;            // a method's own state, in the message's arena
    atomic_bool cancelled; // nobody will read the answer
    bool waiting, held;
    AskStep work, next;
    Job job;

    Link wait; // in the list of those that are polled
    bool (*ready)(Ask *ask);
};

static inline const Arg *ask_args(const Ask *ask) {
    return ask->message.call.args;
}

static inline Error *ask_error(Ask *ask) {
    return &ask->message.call.error;
}

// Takes a step, which may be NULL. The call is answered unless the step has called one of the next
// three, whose `next` runs on the network thread and may be NULL too.
void ask_step(Ask *ask, AskStep step);

// `work` runs on a worker if it is `slow`. It may touch only the call and what that retains.
void ask_work(Ask *ask, bool slow, AskStep work, AskStep next);
// Waits until ask_resume().
void ask_wait(Ask *ask, AskStep next);
// Waits in `waiters` until it is `ready`.
void ask_wait_until(Ask *ask, Link *waiters, bool (*ready)(Ask *ask), AskStep next);

// `ask` is an Ask.
void ask_resume(void *ask);
void asks_poll(Link *waiters);

// Zeroed, and released with the call. NULL, with the error set, when memory runs out.
void *ask_task(Ask *ask, size_t size);
// Takes over a counted block for the rest of the call. As above for NULL.
void *ask_keep(Ask *ask, const void *block);
// A `size` key's value, or else the frame's size. False, with the error set, past the limit.
bool ask_picture_size(Ask *ask, const Scene *scene, const Arg *size, int *width, int *height);
