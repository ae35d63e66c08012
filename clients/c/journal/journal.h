// What `drop` and `reconnect` do, for the C and the Python client. It takes a program's calls and a
// server's messages, and gives the bytes to send. It does no input or output, and reads no clock:
// `now` is monotonic nanoseconds.
//
// Each change is applied to a mirror of the client's scene, and then waits in a queue. A summary,
// which is the state of what some calls changed, takes their place where it is much smaller. A new
// connection begins with a summary of everything.
//
// Any thread may call, but one alone sends: journal_connect(), journal_next() and
// journal_disconnect(). No call raises a floating-point exception.
#pragma once

#include "base/text.h"

#include <msgpack.h>

// Only the library that Python loads exports these.
#if defined JOURNAL_EXPORTED && defined _WIN32
#define JOURNAL_API __declspec(dllexport)
#elif defined JOURNAL_EXPORTED
#define JOURNAL_API __attribute__((visibility("default")))
#else
#define JOURNAL_API
#endif

typedef struct Journal Journal;

// NULL when memory runs out.
JOURNAL_API Journal *journal_create(bool drop);
// It does nothing in a forked child, which may make no other call.
JOURNAL_API void journal_destroy(Journal *journal);

typedef enum JournalWait {
    JOURNAL_NO_WAIT,  // its refusal becomes a notice
    JOURNAL_CHANGE,   // its refusal is in its outcome, unless the program is not to blame
    JOURNAL_QUESTION, // it is sent as it is, and so is all before it that has not been summarised
} JournalWait;

// What journal_add() returns.
enum {
    JOURNAL_QUEUED = 1,     // otherwise no answer will come
    JOURNAL_WAKE = 2,       // the sender has found nothing to send since this was last said
    JOURNAL_BACKED_UP = 4,  // without `drop`, the program should wait for the sender
    JOURNAL_HAS_NOTICE = 8, // see journal_take_notice()
    JOURNAL_NO_MEMORY = 16, // nothing was done
};

// Copies one call: a notification, or the requests of its parts, all with the id 0. `parts` are
// laid out as Texts. `ticket` is the caller's name for it, or 0.
JOURNAL_API unsigned journal_add(Journal *journal, const void *parts, size_t count,
                                 JournalWait wait, uint64_t ticket, int64_t now);
JOURNAL_API bool journal_is_backed_up(Journal *journal);
// Whether every call has been sent and answered.
JOURNAL_API bool journal_is_idle(Journal *journal);
// Whether the server lacks changes that it has refused. They are sent again from time to time, and
// before each question.
JOURNAL_API bool journal_is_stale(Journal *journal);

// `hello` is the result of that call.
JOURNAL_API void journal_connect(Journal *journal, const msgpack_object *hello, int64_t now);
// No ticket that is outstanding will be answered.
JOURNAL_API void journal_disconnect(Journal *journal, int64_t now);
// The next bytes to send, which may be none. They last until this or journal_disconnect() is
// called. While the journal is stale, ask again every tenth of a second.
JOURNAL_API void journal_next(Journal *journal, Text *bytes, int64_t now);

// Something to tell the program, with terminated texts.
typedef struct JournalNotice {
    uint64_t count; // 0 if there is nothing; the texts are of the first
    char code[24], method[24], message[256];
} JournalNotice;

typedef struct JournalOutcome {
    uint64_t ticket;       // of the call that a response has finished, or 0
    JournalNotice refusal; // of a JOURNAL_CHANGE
} JournalOutcome;

// False if no request was waiting for it.
JOURNAL_API bool journal_on_response(Journal *journal, const msgpack_object *response,
                                     JournalOutcome *outcome, int64_t now);
// Takes up to `count` responses with no error and no result, but none for a ticket. Returns how
// many. `next_ticket` is that of the question which the next response answers, if the journal has
// no use for its result; otherwise 0.
JOURNAL_API size_t journal_acknowledge(Journal *journal, size_t count, uint64_t *next_ticket);
// False if the program is not to hear of it.
JOURNAL_API bool journal_on_event(Journal *journal, const msgpack_object *event, int64_t now);

typedef enum JournalTopic {
    JOURNAL_REFUSALS, // the program's own mistakes
    JOURNAL_LOSSES,   // calls about other clients' objects that have been given up
    JOURNAL_STALE,    // why the journal has become stale
    JOURNAL_TOPIC_COUNT,
} JournalTopic;

// What has happened since it was last taken. A stale journal keeps the texts of JOURNAL_STALE.
JOURNAL_API void journal_take_notice(Journal *journal, JournalTopic topic, JournalNotice *notice);

// Writes an object's row count, and its columns as `get` names them: [count, [name, ...]], with
// "data." before those of data. Returns the size, or 0 if there is no such object or no room.
JOURNAL_API size_t journal_shape(Journal *journal, const Text *id, char *bytes, size_t room);
