// The calls that wait to be sent, and the summaries that take their place.
#pragma once

#include "clients/c/journal/journal_state.h"

// What a summary must save, in bytes. So a burst of small calls loses nothing.
enum { SLACK = 1 << 20 };

Entry *entry_of(ListNode *link);
// NULL when memory runs out.
Entry *entry_create(const Journal *journal);
void release_contents(Journal *journal, Entry *entry);
void entry_destroy(Journal *journal, Entry *entry);
// For a call that the server will never see, so that the mirror's refusals are the only ones.
void entry_discard(Journal *journal, Entry *entry);
// The same, if no summary takes over its foreign calls.
void entry_abandon(Journal *journal, Entry *entry);
bool only_asks(const Entry *entry);
void enqueue(Journal *journal, Entry *entry, size_t size);
// Takes the summary over, and captures it.
void enqueue_summary(Journal *journal, Summary *summary);
// At a mark, a summary may stand for all that waits. Within a step, it may stand only for that
// step's calls, so every mark that is sent comes with its own step's data.
void summarise_if_smaller(Journal *journal, bool at_mark);
// Each goes by itself, so that one which does not fit cannot keep the others out.
void resend_stale(Journal *journal);
