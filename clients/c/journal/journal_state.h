// What the files behind journal.h share.
#pragma once

#include "clients/c/journal/journal.h"
#include "clients/c/journal/platform.h"
#include "clients/c/journal/summary.h"

// A call or a summary, from when it is queued until it is answered.
typedef struct Entry {
    ListNode link;
    Effects effects;
    Text bytes;       // a call's requests, in a block of their own
    Summary *summary; // or NULL
    size_t cost, responses;
    double time; // of the scene, and its count of steps, as it begins
    uint64_t steps;
    uint64_t ticket;
    JournalWait wait;
    const Error *cause; // or NULL: the first refusal of an early part
} Entry;

struct Journal {
    Lock lock;
    fenv_t callers; // its floating-point environment, while the lock is held
    unsigned forks;
    bool drop;
    Mirror mirror;
    double now, trim_at;
    JournalNotice notices[JOURNAL_TOPIC_COUNT];

    bool connected;
    bool playing; // the server replays a recording, and so takes no scene
    size_t limit; // the server's, on a message
    Clock server_clock;

    ListNode waiting, sent;
    size_t waiting_cost, sent_count;
    size_t until_check[2]; // bytes to come before a summary may pay: within a step, and at its mark

    double retry_at, retry_delay;
    uint64_t placed;
    bool reorder; // an object may have been put after newer ones

    // The sender's.
    bool sender_idle;
    struct {
        bool valid, stale;
        double time;
    } told;
    MsgpackWriter output, gathered;
    size_t piece; // the next of `output`
};

// These take the lock, and set the caller's floating-point environment aside.
void journal_enter(Journal *journal);
void journal_enter_at(Journal *journal, int64_t now);
void journal_leave(Journal *journal);
void notice_add(JournalNotice *notice, MethodId method, const Error *error);
void note_losses(Journal *journal, size_t count);
void set_stale(Journal *journal, Resource *resource, const Error *why);
// When the client itself has no memory to keep track.
void set_all_stale(Journal *journal);
void note_server_clock(Journal *journal, const msgpack_object *clock);
void follow_server_clock(Journal *journal);
