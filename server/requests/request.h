// A call that is being answered. One that takes time holds its own connection and no other.
#pragma once

#include "server/ui/seat/seat.h"

// More rows than this are worked through off the network thread.
enum { MANY_ROWS = 1 << 14 };

typedef struct Request Request;
typedef void (*RequestStep)(Request *request);

// A step writes `result`, or sets the call's error.
struct Request {
    Connection *connection;
    Seat *seat;
    LiveScene *live;
    ListNode *waiters; // the server's calls that are polled
    RequestStep reply; // the last step of every call

    Incoming incoming; // the bytes of `message`
    Message message;
    MsgpackWriter result;
    void *task;            // a method's own state, in the message's arena
    atomic_bool cancelled; // nobody will read the answer
    bool waiting, held;
    RequestStep work, next;
    Job job;

    ListNode wait; // in `waiters`
    bool (*ready)(Request *request);
};

static inline const Arg *request_args(const Request *request) {
    return request->message.call.args;
}

static inline Error *request_error(Request *request) {
    return &request->message.call.error;
}

// Takes a step, which may be NULL. The call is answered unless the step has called one of the next
// three, whose `next` runs on the network thread and may be NULL too.
void request_step(Request *request, RequestStep step);

// `work` runs on a worker if it is `slow`. It may touch only the call and what that retains.
void request_work(Request *request, bool slow, RequestStep work, RequestStep next);
// Waits until request_resume().
void request_wait(Request *request, RequestStep next);
// Waits until it is `ready`.
void request_wait_until(Request *request, bool (*ready)(Request *request), RequestStep next);

// `request` is a Request.
void request_resume(void *request);
void requests_poll(ListNode *waiters);

// Zeroed, and released with the call. NULL, with the error set, when memory runs out.
void *request_task(Request *request, size_t size);
// Takes over a reference-counted block for the rest of the call. As above for NULL.
void *request_keep(Request *request, const void *block);
// A `size` key's value, or else the frame's size. False, with the error set, past the limit.
bool request_picture_size(Request *request, const Arg *size, int *width, int *height);
// The scene at a `step` key's value, kept for the call, or else the present one. NULL, with the
// error set, if that is not to be had.
Scene *request_scene(Request *request, const Arg *step);
