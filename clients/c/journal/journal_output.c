// The sender's side of a journal: connections, and the bytes for them.
#include "clients/c/journal/send_queue.h"
#include "server/methods/encoder/call_writer.h"

enum {
    MOST_TAKEN = 1 << 20, // bytes at a time, unless one entry is larger
    MOST_UNANSWERED = 1 << 15,
    GATHERED = 4 << 20,
};
#define CALM_SECONDS 1.0 // with nothing stale, after which a retry need not wait

// The clock is everybody's. So it is set only if this client was the last to set it, or if the
// server is empty and the client has set it before or has objects, whose ages count by it.
static void restore(Journal *journal, const msgpack_object *server) {
    static const Error PLAYING = {ERROR_UNSUPPORTED, "the server is playing a recording"};
    Mirror *mirror = &journal->mirror;
    SceneSettings *settings = &mirror->scene.settings;
    uint64_t steps = (uint64_t)CLAMP(number_at(server, "steps", 0), 0, LAST_STEP);
    bool needs_clock =
        mirror->scene.node_ids.count || mirror_resource(mirror, RESOURCE_CLOCK, (Text){0}, false);
    bool is_first = needs_clock && number_at(server, "objects", 0) == 0;
    bool sets_clock = (mirror->owns_clock || is_first) && !journal->playing;
    if (sets_clock)
        mirror_resource(mirror, RESOURCE_CLOCK, (Text){0}, true);
    else if (!journal->playing)
        follow_server_clock(journal);
    Summary summary = {.marks = mirror->at_mark && settings->steps > steps && !journal->playing};
    settings->steps = journal->playing ? settings->steps : MAX(settings->steps, steps);
    LIST_EACH(link, &mirror->resources) {
        Resource *resource = CONTAINER(link, Resource, link);
        mirror_set_freshness(mirror, resource, FRESH);
        if (resource->kind == RESOURCE_CLOCK && !sets_clock)
            continue;
        if (journal->playing && resource->kind != RESOURCE_SUBSCRIPTION)
            set_stale(journal, resource, &PLAYING);
        else
            summary_add(&summary, resource, true);
    }
    enqueue_summary(journal, &summary);
}

void journal_connect(Journal *journal, const msgpack_object *hello, int64_t now) {
    journal_enter_at(journal, now);
    Scene *scene = &journal->mirror.scene;
    const msgpack_object *server = map_field(hello, "_scene"), *size = map_field(hello, "size");
    double limit = number_at(map_field(hello, "limits"), "max_message", LIMIT_MESSAGE), side;
    journal->limit = (size_t)CLAMP(limit, 1024, UINT32_MAX);
    for (size_t i = 0; i < 2; i++)
        if (value_number(item_at(size, i), &side))
            *(i ? &scene->height : &scene->width) = (int)CLAMP(side, 1, LIMIT_SIDE);
    journal->connected = true;
    journal->playing = flag_at(server, "playing");
    journal->told.valid = journal->reorder = false;
    journal->retry_delay = 0;
    note_server_clock(journal, server);
    restore(journal, server);
    journal_leave(journal);
}

void journal_disconnect(Journal *journal, int64_t now) {
    journal_enter_at(journal, now);
    LIST_EACH(link, &journal->sent)
        entry_discard(journal, entry_of(link));
    LIST_EACH(link, &journal->waiting)
        entry_abandon(journal, entry_of(link));
    writer_finish(&journal->output);
    writer_finish(&journal->gathered);
    journal->piece = journal->sent_count = 0;
    journal->connected = false;
    // A pause ends with the viewer, or nothing would expire while it is away.
    Scene *scene = &journal->mirror.scene;
    if (scene->settings.clock.rate == 0)
        scene_set_clock(scene, scene->time, journal->mirror.own_rate);
    journal_leave(journal);
}

// See server/requests/mirrored_client.h.
static void tell_time(Journal *journal, double time, uint64_t steps) {
    bool stale = journal->mirror.unfresh;
    if (journal->told.valid && journal->told.time == time && journal->told.stale == stale)
        return;
    OpenMap args = call_open(&journal->output, METHOD_HELLO);
    write_number(map_add(args, HELLO_TIME), time);
    write_int(map_add(args, HELLO_STEPS), (int64_t)MIN(steps, (uint64_t)LAST_STEP));
    write_bool(map_add(args, HELLO_STALE), stale);
    journal->told.valid = true;
    journal->told.time = time;
    journal->told.stale = stale;
}

// Sets apart the touches of a summary that could not be written.
static void note_unwritten(Journal *journal, Effects *effects) {
    for (size_t i = 0; i < effects->touches.count; i++) {
        Touch *touch = &effects->touches.items[i];
        if (!touch->error)
            continue;
        set_stale(journal, touch->resource, touch->error);
        resource_release(&journal->mirror, touch->resource);
        mem_release(touch->error);
        *touch = (Touch){.accepted = true};
    }
}

static void write_entry(Journal *journal, Entry *entry) {
    journal->waiting_cost -= entry->cost;
    entry->cost = 0;
    journal->told.valid &= !entry->summary; // it stands for steps that the server has not counted
    tell_time(journal, entry->time, entry->steps);
    if (entry->summary) {
        entry->responses =
            summary_write(entry->summary, journal->limit, &journal->output, &entry->effects);
        note_unwritten(journal, &entry->effects);
        journal->told.valid = false;
    } else {
        write_attached(&journal->output, entry->bytes.data, entry->bytes.size, entry->bytes.data);
    }
    for (size_t i = 0; i < entry->effects.touches.count; i++) {
        const Touch *touch = &entry->effects.touches.items[i];
        if (!touch->resource)
            continue;
        touch->resource->on_server = true;
        if (touch->is_new) {
            journal->reorder |= touch->resource->misplaced;
            touch->resource->placed = ++journal->placed;
            touch->resource->misplaced = false;
        }
    }
    if (entry->effects.failed)
        set_all_stale(journal);
    release_contents(journal, entry);
    list_append(&journal->sent, &entry->link);
    journal->sent_count += entry->responses > 0;
    if (!entry->responses)
        entry_destroy(journal, entry);
}

static void fill_output(Journal *journal) {
    writer_reset(&journal->output);
    journal->piece = 0;
    if (journal->now >= journal->retry_at && list_empty(&journal->sent))
        resend_stale(journal);
    if (!journal->mirror.unfresh && journal->now >= journal->retry_at + CALM_SECONDS)
        journal->retry_delay = 0;
    while (!list_empty(&journal->waiting) && journal->output.size < MOST_TAKEN &&
           journal->sent_count < MOST_UNANSWERED)
        write_entry(journal, entry_of(journal->waiting.next));
    if (list_empty(&journal->waiting)) {
        journal->until_check[0] = journal->until_check[1] = 0;
        if (journal->told.stale != (journal->mirror.unfresh > 0))
            tell_time(journal, journal->mirror.scene.time, 0);
    }
    journal->sender_idle = !journal->output.size;
}

// Small pieces are copied together, since each write may cost Python a turn at its global lock.
static Text next_piece(Journal *journal) {
    const MsgpackWriter *output = &journal->output;
    MsgpackWriter *gathered = &journal->gathered;
    gathered->bytes.count = gathered->size = 0;
    for (; journal->piece <= 2 * output->attachments.count; journal->piece++) {
        Text piece = writer_piece(output, journal->piece);
        bool is_large = piece.size >= GATHERED / 4 || !output->attachments.count;
        if (gathered->size && (is_large || gathered->size + piece.size > GATHERED))
            break;
        if (!is_large)
            write_raw(gathered, piece.data, piece.size);
        if (gathered->failed && gathered->size) {
            gathered->failed = false;
            break;
        }
        if (is_large || gathered->failed) {
            gathered->failed = false;
            journal->piece++;
            return piece;
        }
    }
    return writer_piece(gathered, 0);
}

void journal_next(Journal *journal, Text *bytes, int64_t now) {
    *bytes = next_piece(journal);
    if (bytes->size)
        return;
    journal_enter_at(journal, now);
    if (journal->connected)
        fill_output(journal);
    journal_leave(journal);
    // What is not a message makes the server hang up, and the next connection starts afresh.
    *bytes = journal->output.failed ? text_of("\xc1") : next_piece(journal);
}
