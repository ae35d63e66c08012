// What a journal makes of the server's responses and events.
#include "clients/c/journal/send_queue.h"

static void read_error(const msgpack_object *value, Error *error) {
    error->code = ERROR_NONE;
    if (is_nil(value))
        return;
    Text code = as_text(map_field(value, "code")), message = as_text(map_field(value, "message"));
    ErrorCode known = ERROR_CODE_COUNT - 1;
    while (known > ERROR_BAD_MESSAGE && !text_is(code, ERROR_NAMES[known]))
        known--;
    error_set(error, known, "%.*s", (int)MIN(message.size, sizeof error->message), message.data);
}

// What was in the object's place may have ended the following, or moved it to another row.
static void set_follower_stale(Mirror *mirror, const Resource *resource) {
    const Text *id = mirror->scene.settings.followed;
    Resource *camera = mirror_resource(mirror, RESOURCE_CAMERA, (Text){0}, false);
    if (camera && id && resource->kind == RESOURCE_OBJECT && text_equal(*id, resource->id))
        mirror_set_freshness(mirror, camera, STALE);
}

static void on_accepted(Journal *journal, const Touch *touch, const msgpack_object *result) {
    Resource *resource = touch->resource;
    if (touch->whole && resource->freshness == RESENT) {
        mirror_set_freshness(&journal->mirror, resource, FRESH);
        set_follower_stale(&journal->mirror, resource);
    }
    // A fit, or a sprite that is followed, may have found other rows there than the program meant.
    if (resource->kind == RESOURCE_CAMERA && touch->method != METHOD_BATCH &&
        journal->mirror.unfresh) {
        mirror_set_freshness(&journal->mirror, resource, STALE);
        return;
    }
    if (resource->touches > 1)
        return;
    mirror_confirm(&journal->mirror, resource, result);
    if (resource->kind == RESOURCE_CLOCK && !journal->playing)
        follow_server_clock(journal);
    if (!mirror_has(&journal->mirror, resource)) {
        resource->on_server = false;
        mirror_set_freshness(&journal->mirror, resource, FRESH);
    }
}

// What has taken one thing away may have been a `clear`, and only a later call would miss an
// asset.
static void set_assets_stale(Journal *journal, const Error *why) {
    LIST_EACH(link, &journal->mirror.scene.assets) {
        const Asset *asset = CONTAINER(link, Asset, link);
        Resource *own = mirror_resource(&journal->mirror, asset_resource(asset), *asset->id, false);
        if (own && own->call)
            set_stale(journal, own, why);
    }
}

// Whether the program is to blame. If not, the resource is sent again.
static bool on_refused(Journal *journal, const Touch *touch, const Error *error) {
    Resource *resource = touch->resource;
    bool is_viewers = error->code == ERROR_LIMIT_EXCEEDED || error->code == ERROR_UNSUPPORTED;
    if (!touch->accepted && !touch->error && is_viewers)
        notice_add(&journal->notices[JOURNAL_LOSSES], touch->method, error);
    if (!touch->accepted)
        return touch->error || !is_viewers;
    if (!resource)
        return false;
    // A summary may remove what its own `clear` has taken, and the program has made again since.
    if (touch->method == METHOD_REMOVE && touch->whole && error->code == ERROR_NOT_FOUND) {
        on_accepted(journal, touch, &NIL_VALUE);
        return false;
    }
    if (mirror_retract(&journal->mirror, resource, error))
        return true;
    if (error->code == ERROR_NOT_FOUND)
        set_assets_stale(journal, error);
    if (!is_viewers && !mirror_has(&journal->mirror, resource)) { // another client was quicker
        on_accepted(journal, touch, &NIL_VALUE);
        return false;
    }
    Resource *camera = mirror_resource(&journal->mirror, RESOURCE_CAMERA, (Text){0}, false);
    if (camera && journal->mirror.has_followed && !is_viewers) // it may have followed another's
        set_stale(journal, camera, error);
    resource->misplaced |= touch->is_new || !is_viewers;
    set_stale(journal, resource, error);
    return false;
}

// Only an entry's last response tells what became of its calls.
static void finish_entry(Journal *journal, Entry *entry, const Error *whole,
                         const msgpack_object *result, JournalOutcome *outcome) {
    const msgpack_object *results = map_field(result, "results");
    JournalNotice *refusals =
        entry->wait == JOURNAL_CHANGE ? &outcome->refusal : &journal->notices[JOURNAL_REFUSALS];
    for (size_t i = 0; i < entry->effects.touches.count; i++) {
        const Touch *touch = &entry->effects.touches.items[i];
        const msgpack_object *pair = item_at(results, touch->call);
        Error own;
        read_error(item_at(pair, 0), &own);
        const Error *error = is_nil(pair) ? whole : &own;
        if (error->code && entry->cause &&
            text_starts_with(text_of(error->message), text_of("part:")))
            error = entry->cause;
        if (!error->code && touch->resource)
            on_accepted(journal, touch, is_nil(pair) ? result : item_at(pair, 1));
        else if (error->code && on_refused(journal, touch, error) &&
                 entry->wait != JOURNAL_QUESTION)
            notice_add(refusals, touch->method, error);
    }
    if (whole->code && only_asks(entry) && entry->wait != JOURNAL_QUESTION)
        notice_add(refusals, METHOD_COUNT, whole);
    outcome->ticket = entry->ticket;
    journal->sent_count--;
    entry_destroy(journal, entry);
}

static void take_response(Journal *journal, const Error *error, const msgpack_object *result,
                          JournalOutcome *outcome) {
    Entry *entry = entry_of(journal->sent.next);
    if (!--entry->responses)
        finish_entry(journal, entry, error, result, outcome);
    else if (error->code && !entry->cause)
        entry->cause = mem_copy(error, sizeof *error);
}

bool journal_on_response(Journal *journal, const msgpack_object *response, JournalOutcome *outcome,
                         int64_t now) {
    Error error;
    read_error(item_at(response, 2), &error);
    outcome->ticket = outcome->refusal.count = 0;
    journal_enter_at(journal, now);
    bool expected = !list_empty(&journal->sent);
    if (expected)
        take_response(journal, &error, item_at(response, 3), outcome);
    journal_leave(journal);
    return expected;
}

size_t journal_acknowledge(Journal *journal, size_t count, uint64_t *next_ticket) {
    static const Error NONE = {0};
    JournalOutcome outcome = {0};
    size_t taken = 0;
    journal_enter(journal);
    for (; taken < count && !list_empty(&journal->sent) && !entry_of(journal->sent.next)->ticket;
         taken++)
        take_response(journal, &NONE, &NIL_VALUE, &outcome);
    const Entry *next = list_empty(&journal->sent) ? NULL : entry_of(journal->sent.next);
    *next_ticket = next && only_asks(next) ? next->ticket : 0;
    journal_leave(journal);
    return taken;
}

// While a `clock` call is on its way, what the server says is older than that.
static void on_clock(Journal *journal, const msgpack_object *fields) {
    const Resource *clock = mirror_resource(&journal->mirror, RESOURCE_CLOCK, (Text){0}, false);
    note_server_clock(journal, fields);
    if (clock && clock->touches)
        return;
    follow_server_clock(journal);
    journal->mirror.owns_clock &= !flag_at(fields, "by_other");
}

bool journal_on_event(Journal *journal, const msgpack_object *event, int64_t now) {
    static const Error WHY = {ERROR_INVALID_ARGUMENT, "another client has changed a control"};
    const msgpack_object *fields = event_fields(event);
    Text name, id;
    if (is_nil(fields) || !value_text(item_at(event, 1), &name))
        return true;
    journal_enter_at(journal, now);
    bool is_clock = text_is(name, "_clock");
    bool fits = !is_clock && mirror_observe(&journal->mirror, name, fields);
    if (is_clock) {
        on_clock(journal, fields);
    } else if (!fits && value_text(map_field(fields, "id"), &id)) {
        Resource *control = mirror_resource(&journal->mirror, RESOURCE_CONTROL, id, false);
        if (control)
            set_stale(journal, control, &WHY);
    }
    journal_leave(journal);
    return fits;
}
