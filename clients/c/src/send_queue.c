#include "send_queue.h"

#include "msgpack_values.h"
#include "rpc.h"

#include <stdio.h>
#include <string.h>

/* So much may wait before the connection counts as busy. A burst of small calls then loses nothing.
 */
enum { BUSY_SIZE = 1 << 20 };

void scast_send_queue_init(scast_send_queue *queue, bool reconnect) {
    *queue = (scast_send_queue){.reconnect = reconnect,
                                .limit = SCAST_USUAL_LIMIT,
                                .waiting = {.spares = &queue->spares},
                                .journal = {.spares = &queue->spares, .whole = true}};
}

void scast_send_queue_finish(scast_send_queue *queue) {
    scast_journal_drain(&queue->waiting, &queue->flying);
    scast_journal_drain(&queue->journal, &queue->flying);
    for (scast_entry *entry; (entry = scast_list_take(&queue->flying));)
        scast_entry_release(entry, NULL);
    for (scast_entry *entry; (entry = queue->spares); scast_entry_release(entry, NULL))
        queue->spares = entry->spare;
    msgpack_unpacked_destroy(&queue->response);
}

void scast_send_queue_connected(scast_send_queue *queue, size_t limit) {
    scast_list all = {0};
    scast_journal_drain(&queue->waiting, &all);
    queue->limit = limit;
    for (scast_entry *entry; (entry = scast_list_take(&all));) {
        queue->waiting.lost += entry->size > limit;
        if (entry->size > limit)
            scast_entry_release(entry, NULL);
        else
            scast_journal_add(&queue->waiting, entry, false);
    }
}

void scast_send_queue_add(scast_send_queue *queue, scast_entry *entry, bool coalesce) {
    bool busy = queue->waiting.coalesced || queue->waiting.size > BUSY_SIZE;
    scast_journal_add(&queue->waiting, entry, coalesce && busy);
}

/* All that waits is taken at once, or an object that always changes first would starve the rest. */
size_t scast_send_queue_next(scast_send_queue *queue, struct iovec *parts, size_t room) {
    if (!queue->unsent) {
        queue->unsent = queue->waiting.entries.first;
        scast_journal_drain(&queue->waiting, &queue->flying);
    }
    size_t count = 0;
    for (const scast_entry *entry = queue->unsent; entry && count < room; entry = entry->next)
        parts[count++] = (struct iovec){entry->bytes, entry->size};
    return count;
}

void scast_send_queue_wrote(scast_send_queue *queue, size_t size) {
    queue->written += size;
    for (; queue->unsent && queue->written >= queue->unsent->size;
         queue->unsent = queue->unsent->next)
        queue->written -= queue->unsent->size;
}

/* Edits to rows cannot be merged without the server's rules, so the server is asked. */
static void ask_for_copy(scast_send_queue *queue, const char *target) {
    msgpack_object_kv id = {
        {MSGPACK_OBJECT_STR, {.str = {2, "id"}}},
        {MSGPACK_OBJECT_STR, {.str = {(uint32_t)strlen(target + 1), target + 1}}}};
    scast_entry *ask =
        scast_entry_make("get", (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {1, &id}}});
    if (!ask)
        return;
    memcpy(ask->target, target, sizeof ask->target);
    scast_send_queue_add(queue, ask, false);
}

static void keep(scast_send_queue *queue, scast_entry *entry) {
    if (!queue->reconnect || entry->effect == SCAST_QUERIES || strcmp(entry->method, "step") == 0) {
        scast_entry_release(entry, &queue->spares);
        return;
    }
    char target[sizeof entry->target];
    memcpy(target, entry->target, sizeof target);
    entry->quiet = true;
    scast_journal_add(&queue->journal, entry, true);
    if (scast_journal_wants_copy(&queue->journal, target))
        ask_for_copy(queue, target);
}

static void note_refusal(scast_send_queue *queue, const scast_entry *entry, msgpack_object error) {
    if (entry->quiet || queue->refusals++)
        return;
    msgpack_object_str code = scast_text_of(scast_field(error, "code"));
    msgpack_object_str message = scast_text_of(scast_field(error, "message"));
    (void)snprintf(queue->refusal, sizeof queue->refusal, "%.*s: %s%s%.*s", (int)code.size,
                   code.ptr, entry->method, *entry->method ? ": " : "", (int)message.size,
                   message.ptr);
}

/* The keys that a call left out came from the scene as it was, so its answer is kept too. That is
 * without `follow`, which a new server may refuse. */
static scast_entry *whole_camera(msgpack_object answer) {
    msgpack_object_kv pairs[16];
    msgpack_object pose = {MSGPACK_OBJECT_MAP, {.map = {0, pairs}}};
    for (uint32_t i = 0; answer.type == MSGPACK_OBJECT_MAP && i < answer.via.map.size; i++)
        if (i < sizeof pairs / sizeof *pairs && !scast_is_text(answer.via.map.ptr[i].key, "follow"))
            pairs[pose.via.map.size++] = answer.via.map.ptr[i];
    return scast_entry_make("camera", pose);
}

bool scast_send_queue_answered(scast_send_queue *queue, msgpack_unpacked *response) {
    if (!queue->flying.first || queue->flying.first == queue->unsent)
        return false;
    scast_entry *entry = scast_list_take(&queue->flying);
    msgpack_object error = scast_item(response->data, 2);
    bool refused = error.type != MSGPACK_OBJECT_NIL;
    bool aims = queue->reconnect && !refused && strcmp(entry->method, "camera") == 0;
    scast_entry *pose = aims ? whole_camera(scast_item(response->data, 3)) : NULL;
    if (entry == queue->awaited) {
        queue->awaited = NULL;
        queue->response = *response;
        msgpack_unpacked_init(response);
    } else if (refused) {
        note_refusal(queue, entry, error);
    } else if (entry->effect == SCAST_QUERIES && entry->target[0]) {
        scast_journal_take_copy(&queue->journal, entry->target, scast_item(response->data, 3),
                                queue->limit);
    }
    if (refused)
        scast_entry_release(entry, &queue->spares);
    else
        keep(queue, entry);
    if (pose)
        keep(queue, pose);
    return true;
}

void scast_send_queue_observe(scast_send_queue *queue, msgpack_object event) {
    if (!queue->reconnect || !scast_is_text(scast_item(event, 1), "control"))
        return;
    scast_entry *entry = scast_entry_make("control", scast_event_body(event));
    if (entry)
        keep(queue, entry);
}

/* Objects need the clock and their textures, and the other settings may name objects. */
static int rank_of(const scast_entry *entry) {
    if ((entry->target[0] == SCAST_TEXTURE && entry->effect == SCAST_CREATES) ||
        strcmp(entry->method, "clock") == 0)
        return 0;
    return entry->target[0] == SCAST_OBJECT ? 1 : 2;
}

static void requeue(scast_send_queue *queue, scast_entry *entry) {
    entry->quiet |= entry->effect == SCAST_REMOVES; /* it may be done already */
    if (queue->reconnect && entry->effect != SCAST_QUERIES)
        scast_journal_add(&queue->waiting, entry, true);
    else
        scast_entry_release(entry, &queue->spares);
}

void scast_send_queue_restart(scast_send_queue *queue) {
    scast_list accepted = {0};
    scast_journal_drain(&queue->journal, &accepted);
    scast_journal_drain(&queue->waiting, &queue->flying);
    for (int rank = 0; accepted.first; rank++)
        for (scast_entry *entry = accepted.first, *next = NULL; entry; entry = next) {
            next = entry->next;
            if (rank_of(entry) != rank)
                continue;
            scast_list_remove(&accepted, entry);
            requeue(queue, entry);
        }
    for (scast_entry *entry; (entry = scast_list_take(&queue->flying));)
        requeue(queue, entry);
    queue->unsent = NULL;
    queue->awaited = NULL;
    queue->written = 0;
}

scast_status scast_send_queue_report(scast_send_queue *queue) {
    size_t refusals = queue->refusals, lost = queue->waiting.lost + queue->journal.lost;
    queue->refusals = queue->waiting.lost = queue->journal.lost = 0;
    if (lost)
        return scast_fail(
            SCAST_SYSTEM,
            "%zu calls were given up, as too many waited for the server or they were over "
            "its --max-message: create their objects again",
            lost);
    return refusals ? scast_and_more(scast_fail(SCAST_REFUSED, "%s", queue->refusal), refusals - 1)
                    : SCAST_OK;
}
