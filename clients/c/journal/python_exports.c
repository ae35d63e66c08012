// The forms of journal.h's calls that Python needs, since it has messages only as bytes.
#include "clients/c/journal/journal.h"

JOURNAL_API unsigned journal_add_bytes(Journal *journal, const char *bytes, size_t size,
                                       JournalWait wait, uint64_t ticket, int64_t now) {
    return journal_add(journal, &(Text){bytes, size}, 1, wait, ticket, now);
}

// A response, an event, or else the result of `hello`. False as those calls are, or without memory.
JOURNAL_API bool journal_receive(Journal *journal, const char *bytes, size_t size,
                                 JournalOutcome *outcome, int64_t now) {
    msgpack_unpacked message = {0};
    const msgpack_object *data = &message.data;
    bool ok = msgpack_unpack_next(&message, bytes, size, NULL) == MSGPACK_UNPACK_SUCCESS;
    if (ok && data->type != MSGPACK_OBJECT_ARRAY)
        journal_connect(journal, data, now);
    else if (ok && data->via.array.size == 4)
        ok = journal_on_response(journal, data, outcome, now);
    else if (ok)
        ok = journal_on_event(journal, data, now);
    msgpack_unpacked_destroy(&message);
    return ok;
}
