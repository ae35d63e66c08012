#include "post.h"

#include "rpc.h"
#include "values.h"

#include <stdio.h>
#include <string.h>

/* So much may wait before the link counts as busy. A burst of small calls then loses nothing. */
enum { BUSY_SIZE = 1 << 20 };

void scast_post_init(scast_post *post, bool reconnect) {
    *post = (scast_post){.reconnect = reconnect,
                         .limit = SCAST_USUAL_LIMIT,
                         .waiting = {.spares = &post->spares},
                         .journal = {.spares = &post->spares, .whole = true}};
}

void scast_post_finish(scast_post *post) {
    scast_log_drain(&post->waiting, &post->flying);
    scast_log_drain(&post->journal, &post->flying);
    for (scast_entry *entry; (entry = scast_list_take(&post->flying));)
        scast_entry_release(entry, NULL);
    for (scast_entry *entry; (entry = post->spares); scast_entry_release(entry, NULL))
        post->spares = entry->spare;
    msgpack_unpacked_destroy(&post->response);
}

void scast_post_connected(scast_post *post, size_t limit) {
    scast_list all = {0};
    scast_log_drain(&post->waiting, &all);
    post->limit = limit;
    for (scast_entry *entry; (entry = scast_list_take(&all));) {
        post->waiting.lost += entry->size > limit;
        if (entry->size > limit)
            scast_entry_release(entry, NULL);
        else
            scast_log_add(&post->waiting, entry, false);
    }
}

void scast_post_add(scast_post *post, scast_entry *entry, bool thin) {
    bool busy = post->waiting.thinned || post->waiting.size > BUSY_SIZE;
    scast_log_add(&post->waiting, entry, thin && busy);
}

/* All that waits is taken at once, or an object that always changes first would starve the rest. */
size_t scast_post_next(scast_post *post, struct iovec *parts, size_t room) {
    if (!post->unsent) {
        post->unsent = post->waiting.entries.first;
        scast_log_drain(&post->waiting, &post->flying);
    }
    size_t count = 0;
    for (const scast_entry *entry = post->unsent; entry && count < room; entry = entry->next)
        parts[count++] = (struct iovec){entry->bytes, entry->size};
    return count;
}

void scast_post_wrote(scast_post *post, size_t size) {
    post->written += size;
    for (; post->unsent && post->written >= post->unsent->size; post->unsent = post->unsent->next)
        post->written -= post->unsent->size;
}

/* Edits to rows cannot be folded together without the server's rules, so the server is asked. */
static void ask_for_copy(scast_post *post, const char *subject) {
    msgpack_object_kv id = {
        {MSGPACK_OBJECT_STR, {.str = {2, "id"}}},
        {MSGPACK_OBJECT_STR, {.str = {(uint32_t)strlen(subject + 1), subject + 1}}}};
    scast_entry *ask =
        scast_entry_make("get", (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {1, &id}}});
    if (!ask)
        return;
    memcpy(ask->subject, subject, sizeof ask->subject);
    scast_post_add(post, ask, false);
}

static void keep(scast_post *post, scast_entry *entry) {
    if (!post->reconnect || entry->effect == SCAST_ASKS || strcmp(entry->method, "step") == 0) {
        scast_entry_release(entry, &post->spares);
        return;
    }
    char subject[sizeof entry->subject];
    memcpy(subject, entry->subject, sizeof subject);
    entry->quiet = true;
    scast_log_add(&post->journal, entry, true);
    if (scast_log_wants_copy(&post->journal, subject))
        ask_for_copy(post, subject);
}

static void note_refusal(scast_post *post, const scast_entry *entry, msgpack_object error) {
    if (entry->quiet || post->refusals++)
        return;
    msgpack_object_str code = scast_text_of(scast_field(error, "code"));
    msgpack_object_str message = scast_text_of(scast_field(error, "message"));
    (void)snprintf(post->refusal, sizeof post->refusal, "%.*s: %s%s%.*s", (int)code.size, code.ptr,
                   entry->method, *entry->method ? ": " : "", (int)message.size, message.ptr);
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

bool scast_post_answered(scast_post *post, msgpack_unpacked *response) {
    if (!post->flying.first || post->flying.first == post->unsent)
        return false;
    scast_entry *entry = scast_list_take(&post->flying);
    msgpack_object error = scast_item(response->data, 2);
    bool refused = error.type != MSGPACK_OBJECT_NIL;
    bool aims = post->reconnect && !refused && strcmp(entry->method, "camera") == 0;
    scast_entry *pose = aims ? whole_camera(scast_item(response->data, 3)) : NULL;
    if (entry == post->awaited) {
        post->awaited = NULL;
        post->response = *response;
        msgpack_unpacked_init(response);
    } else if (refused) {
        note_refusal(post, entry, error);
    } else if (entry->effect == SCAST_ASKS && entry->subject[0]) {
        scast_log_take_copy(&post->journal, entry->subject, scast_item(response->data, 3),
                            post->limit);
    }
    if (refused)
        scast_entry_release(entry, &post->spares);
    else
        keep(post, entry);
    if (pose)
        keep(post, pose);
    return true;
}

void scast_post_observe(scast_post *post, msgpack_object event) {
    if (!post->reconnect || !scast_is_text(scast_item(event, 1), "control"))
        return;
    scast_entry *entry = scast_entry_make("control", scast_event_body(event));
    if (entry)
        keep(post, entry);
}

/* Objects need the clock and their textures, and the other settings may name objects. */
static int rank_of(const scast_entry *entry) {
    if ((entry->subject[0] == SCAST_TEXTURE && entry->effect == SCAST_MAKES) ||
        strcmp(entry->method, "clock") == 0)
        return 0;
    return entry->subject[0] == SCAST_OBJECT ? 1 : 2;
}

static void requeue(scast_post *post, scast_entry *entry) {
    entry->quiet |= entry->effect == SCAST_REMOVES; /* it may be done already */
    if (post->reconnect && entry->effect != SCAST_ASKS)
        scast_log_add(&post->waiting, entry, true);
    else
        scast_entry_release(entry, &post->spares);
}

void scast_post_restart(scast_post *post) {
    scast_list accepted = {0};
    scast_log_drain(&post->journal, &accepted);
    scast_log_drain(&post->waiting, &post->flying);
    for (int rank = 0; accepted.first; rank++)
        for (scast_entry *entry = accepted.first, *next = NULL; entry; entry = next) {
            next = entry->next;
            if (rank_of(entry) != rank)
                continue;
            scast_list_remove(&accepted, entry);
            requeue(post, entry);
        }
    for (scast_entry *entry; (entry = scast_list_take(&post->flying));)
        requeue(post, entry);
    post->unsent = NULL;
    post->awaited = NULL;
    post->written = 0;
}

scast_status scast_post_report(scast_post *post) {
    size_t refusals = post->refusals, lost = post->waiting.lost + post->journal.lost;
    post->refusals = post->waiting.lost = post->journal.lost = 0;
    if (lost)
        return scast_fail(
            SCAST_SYSTEM,
            "%zu calls were given up, as too many waited for the server or they were over "
            "its --max-message: create their objects again",
            lost);
    return refusals ? scast_and_more(scast_fail(SCAST_REFUSED, "%s", post->refusal), refusals - 1)
                    : SCAST_OK;
}
