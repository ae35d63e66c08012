#include "clients/c/journal/journal.h"

#include "clients/c/journal/platform.h"
#include "clients/c/journal/summary.h"
#include "protocol/msgpack_value.h"
#include "server/methods/encoder/call_writer.h"
#include "server/methods/handlers.h"

#include <fenv.h>
#include <stdio.h>

enum {
    SLACK = 1 << 20, // what a summary must save; so a burst of small calls loses nothing
    ENTRY_COST = 256,
    MOST_TAKEN = 1 << 20, // for the sender at a time, unless one entry is larger
    MOST_UNANSWERED = 1 << 15,
    GATHERED = 4 << 20,
};
// The mirror's time moves in steps, since the server is told of each.
#define TICK_SECONDS 1e-3
#define FIRST_RETRY_SECONDS 0.1
#define RETRY_BYTES_A_SECOND 2e7
#define TRIM_SECONDS 1.0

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

static void enter(Journal *journal) {
    lock_acquire(&journal->lock);
    (void)fegetenv(&journal->callers);
    (void)fesetenv(FE_DFL_ENV);
}

static void enter_at(Journal *journal, int64_t now) {
    enter(journal);
    journal->now = MAX(journal->now, (double)now * 1e-9);
    Scene *scene = &journal->mirror.scene;
    if (scene->wall == 0) // the scene begins with the first call
        scene->settings.clock.wall = journal->now;
    if (journal->now < scene->wall + TICK_SECONDS)
        return;
    scene_tick(scene, journal->now);
    if (journal->now >= journal->trim_at) {
        journal->trim_at = journal->now + TRIM_SECONDS;
        mem_trim();
    }
}

static void leave(Journal *journal) {
    (void)fesetenv(&journal->callers);
    lock_release(&journal->lock);
}

// ---- Notices ----

static void note(JournalNotice *notice, MethodId method, const Error *error) {
    if (notice->count++)
        return;
    (void)snprintf(notice->code, sizeof notice->code, "%s", ERROR_NAMES[error->code]);
    (void)snprintf(notice->method, sizeof notice->method, "%s",
                   method < METHOD_COUNT ? METHODS[method].name : "");
    (void)snprintf(notice->message, sizeof notice->message, "%s", error->message);
}

static void note_losses(Journal *journal, size_t count) {
    static const Error LOST = {ERROR_LIMIT_EXCEEDED, "the viewer is away or far behind"};
    if (count) {
        note(&journal->notices[JOURNAL_LOSSES], METHOD_COUNT, &LOST);
        journal->notices[JOURNAL_LOSSES].count += count - 1;
    }
}

void journal_take_notice(Journal *journal, JournalTopic topic, JournalNotice *notice) {
    lock_acquire(&journal->lock);
    *notice = journal->notices[topic];
    journal->notices[topic].count = 0;
    lock_release(&journal->lock);
}

static void set_stale(Journal *journal, Resource *resource, const Error *why) {
    if (!journal->mirror.unfresh) {
        note(&journal->notices[JOURNAL_STALE], METHOD_COUNT, why);
        journal->retry_at = journal->now + journal->retry_delay;
    }
    mirror_set_freshness(&journal->mirror, resource, STALE);
}

// When the client itself has no memory to keep track.
static void set_all_stale(Journal *journal) {
    static const Error WHY = {ERROR_LIMIT_EXCEEDED, "the program has run out of memory"};
    LIST_EACH(link, &journal->mirror.resources)
        set_stale(journal, CONTAINER(link, Resource, link), &WHY);
}

// ---- The queue ----

static Entry *entry_of(ListNode *link) {
    return CONTAINER(link, Entry, link);
}

// NULL when memory runs out.
static Entry *entry_create(const Journal *journal) {
    Entry *entry = mem_zalloc(sizeof *entry);
    if (entry) {
        entry->time = journal->mirror.scene.time;
        entry->steps = journal->mirror.scene.settings.steps;
    }
    return entry;
}

static void release_contents(Journal *journal, Entry *entry) {
    if (entry->summary)
        summary_finish(entry->summary, &journal->mirror);
    mem_release(entry->summary);
    mem_release(entry->bytes.data);
    entry->summary = NULL;
    entry->bytes = (Text){0};
}

static void entry_destroy(Journal *journal, Entry *entry) {
    list_remove(&entry->link);
    release_contents(journal, entry);
    effects_finish(&entry->effects, &journal->mirror);
    mem_release(entry->cause);
    mem_release(entry);
}

// For a call that the server will never see, so that the mirror's refusals are the only ones.
static void entry_discard(Journal *journal, Entry *entry) {
    for (size_t i = 0; i < entry->effects.touches.count; i++) {
        const Touch *touch = &entry->effects.touches.items[i];
        if (touch->error)
            note(&journal->notices[JOURNAL_REFUSALS], touch->method, touch->error);
    }
    journal->waiting_cost -= entry->cost;
    entry_destroy(journal, entry);
}

// The same, if no summary takes over its foreign calls.
static void entry_abandon(Journal *journal, Entry *entry) {
    const ForeignCall *calls =
        entry->summary ? entry->summary->foreign.items : entry->effects.foreign.items;
    size_t count = entry->summary ? entry->summary->foreign.count : entry->effects.foreign.count;
    for (size_t i = 0; i < count; i++)
        note_losses(journal, !calls[i].sweeps && !calls[i].is_early_part);
    entry_discard(journal, entry);
}

static void enqueue(Journal *journal, Entry *entry, size_t size) {
    entry->cost = size + ENTRY_COST;
    journal->waiting_cost += entry->cost;
    list_append(&journal->waiting, &entry->link);
}

// Takes the summary over, and captures it.
static void enqueue_summary(Journal *journal, Summary *summary) {
    size_t size = summary_size(summary, &journal->mirror);
    summary_capture(summary, &journal->mirror);
    Entry *entry = summary->failed ? NULL : entry_create(journal);
    if (!entry || !(entry->summary = mem_copy(summary, sizeof *summary))) {
        mem_release(entry);
        summary_finish(summary, &journal->mirror);
        set_all_stale(journal);
        return;
    }
    entry->steps -= summary->marks;
    enqueue(journal, entry, size);
}

static bool is_marked(const Entry *entry) {
    return entry->summary ? entry->summary->marks : entry->effects.marks;
}

static bool only_asks(const Entry *entry) {
    return entry->effects.asks && !entry->effects.touches.count && !entry->effects.marks;
}

// At a mark, a summary may stand for all that waits. Within a step, it may stand only for that
// step's calls, so every mark that is sent comes with its own step's data.
static void summarise_if_smaller(Journal *journal, bool at_mark) {
    Mirror *mirror = &journal->mirror;
    ListNode *before = journal->waiting.previous;
    while (before != &journal->waiting && entry_of(before)->wait != JOURNAL_QUESTION &&
           !only_asks(entry_of(before)) && (at_mark || !is_marked(entry_of(before))))
        before = before->previous;
    Summary summary = {0};
    size_t cost = 0;
    for (ListNode *link = before->next; link != &journal->waiting; link = link->next) {
        const Entry *entry = entry_of(link);
        cost += entry->cost;
        if (entry->summary)
            summary_add_summary(&summary, entry->summary);
        else
            summary_add_effects(&summary, &entry->effects);
    }
    if (summary.marks)
        LIST_EACH(link, &mirror->scene.trailing) {
            Text id = *CONTAINER(link, Node, trailing)->sprites->id;
            Resource *resource = mirror_resource(mirror, RESOURCE_OBJECT, id, false);
            if (resource)
                summary_add(&summary, resource, false);
        }
    size_t lost = summary_trim(&summary), size = summary_size(&summary, mirror);
    size_t work = (summary.items.count + summary.foreign.count) * ENTRY_COST;
    bool pays = cost > size + SLACK && !summary.failed;
    journal->until_check[at_mark] =
        MAX(MAX(work, SLACK / 2), cost > size + SLACK ? 0 : size + SLACK - cost);
    if (!pays) {
        summary_finish(&summary, mirror);
        return;
    }
    while (before->next != &journal->waiting)
        entry_discard(journal, entry_of(before->next));
    note_losses(journal, lost);
    enqueue_summary(journal, &summary);
}

// Marks the objects that an older one has been put after.
static void find_misplaced(Journal *journal) {
    Mirror *mirror = &journal->mirror;
    uint64_t last = 0;
    LIST_EACH(link, &mirror->scene.nodes) {
        Text id = *CONTAINER(link, Node, order)->sprites->id;
        Resource *resource = mirror_resource(mirror, RESOURCE_OBJECT, id, false);
        if (!resource || resource->freshness != FRESH || !resource->placed)
            continue;
        last = MAX(last, resource->placed);
        if (resource->placed < last) {
            resource->misplaced = true;
            mirror_set_freshness(mirror, resource, STALE);
        }
    }
    journal->reorder = false;
}

// Each goes by itself, so that one which does not fit cannot keep the others out.
static void resend_stale(Journal *journal) {
    Mirror *mirror = &journal->mirror;
    if (journal->reorder)
        find_misplaced(journal);
    if (!mirror->unfresh || journal->playing)
        return;
    Summary all = {0};
    LIST_EACH(link, &mirror->resources) {
        Resource *resource = CONTAINER(link, Resource, link);
        if (resource->freshness == STALE) {
            mirror_set_freshness(mirror, resource, RESENT);
            summary_add(&all, resource, resource->misplaced);
        }
    }
    double longest = 1 + (double)summary_size(&all, mirror) / RETRY_BYTES_A_SECOND;
    if (all.items.count)
        journal->retry_delay = CLAMP(2 * journal->retry_delay, FIRST_RETRY_SECONDS, longest);
    journal->retry_at = journal->now + journal->retry_delay;
    summary_capture(&all, mirror);
    for (size_t i = 0; i < all.items.count; i++) {
        Summary one = {0};
        summary_add(&one, all.items.items[i].resource, all.items.items[i].is_new);
        enqueue_summary(journal, &one);
    }
    if (all.failed)
        set_all_stale(journal);
    summary_finish(&all, mirror);
}

// ---- The program's side ----

Journal *journal_create(bool drop) {
    Journal *journal = mem_zalloc(sizeof *journal);
    if (!journal)
        return NULL;
    lock_init(&journal->lock);
    enter(journal);
    journal->forks = forks_so_far();
    journal->drop = drop;
    mirror_init(&journal->mirror);
    list_init(&journal->waiting);
    list_init(&journal->sent);
    leave(journal);
    return journal;
}

void journal_destroy(Journal *journal) {
    if (!journal || journal->forks != forks_so_far())
        return;
    journal_disconnect(journal, 0);
    enter(journal);
    mirror_finish(&journal->mirror);
    leave(journal);
    lock_finish(&journal->lock);
    mem_release(journal);
    mem_trim();
}

// A notification becomes a request. A large block has room to spare, so that the next call can
// reuse it if an object grows.
static Text join(const char *parts, size_t count) {
    static const char NOTIFICATION[] = "\x93\x02", REQUEST[] = "\x94\x00\x00";
    size_t size = 1, at = 0, step = 1;
    Text part;
    for (size_t i = 0; i < count; i++)
        size += ((Text *)memcpy(&part, parts + i * sizeof part, sizeof part))->size;
    while (size >= SLACK && step < size / 32)
        step *= 2;
    char *block = mem_alloc((size + step - 1) / step * step);
    for (size_t i = 0; block && i < count; i++) {
        memcpy(&part, parts + i * sizeof part, sizeof part);
        if (!i && text_starts_with(part, text_of(NOTIFICATION))) {
            memcpy(block, REQUEST, at = sizeof REQUEST - 1);
            part = (Text){part.data + strlen(NOTIFICATION), part.size - strlen(NOTIFICATION)};
        }
        memcpy(block + at, part.data, part.size);
        at += part.size;
    }
    return (Text){block, at};
}

// An edit of a stale object would land on other rows than the program meant.
static bool is_withheld(Journal *journal, const Entry *entry) {
    const Touch *touch = entry->effects.touches.items;
    if (!journal->mirror.unfresh || !entry->effects.touches.count || entry->effects.marks ||
        entry->effects.foreign.count || entry->wait == JOURNAL_QUESTION)
        return false;
    for (size_t i = 0; i < entry->effects.touches.count; i++) {
        const Resource *resource = touch[i].resource;
        if (!resource || resource->kind != RESOURCE_OBJECT || resource->freshness != STALE ||
            touch[i].whole)
            return false;
    }
    return true;
}

// Whether it was queued.
static bool add_entry(Journal *journal, Entry *entry) {
    if (entry->wait == JOURNAL_QUESTION && journal->connected)
        resend_stale(journal);
    for (Text rest = entry->bytes; rest.size; entry->responses++) {
        size_t size = mirror_apply(&journal->mirror, rest, entry->bytes.data, &entry->effects);
        rest = (Text){rest.data + size, rest.size - size};
    }
    if (entry->effects.failed)
        set_all_stale(journal);
    if (!journal->connected || is_withheld(journal, entry)) {
        entry_abandon(journal, entry);
        return false;
    }
    enqueue(journal, entry, entry->bytes.size);
    bool at_mark = entry->effects.marks;
    for (int i = 0; i < 2; i++)
        journal->until_check[i] -= MIN(journal->until_check[i], entry->cost);
    if (journal->drop && journal->waiting_cost > SLACK && !journal->until_check[at_mark])
        summarise_if_smaller(journal, at_mark);
    return true;
}

static bool is_backed_up(const Journal *journal) {
    return !journal->drop && journal->waiting_cost > SLACK;
}

unsigned journal_add(Journal *journal, const void *parts, size_t count, JournalWait wait,
                     uint64_t ticket, int64_t now) {
    Text bytes = join(parts, count);
    enter_at(journal, now);
    Entry *entry = bytes.data ? entry_create(journal) : NULL;
    unsigned flags = entry ? 0 : JOURNAL_NO_MEMORY;
    if (entry) {
        entry->bytes = bytes;
        entry->wait = wait;
        entry->ticket = ticket;
        flags |= add_entry(journal, entry) ? JOURNAL_QUEUED : 0;
    } else {
        mem_release(bytes.data);
    }
    if (journal->sender_idle && !list_empty(&journal->waiting)) {
        journal->sender_idle = false;
        flags |= JOURNAL_WAKE;
    }
    flags |= is_backed_up(journal) ? JOURNAL_BACKED_UP : 0;
    for (int topic = 0; topic < JOURNAL_TOPIC_COUNT; topic++)
        flags |= journal->notices[topic].count ? JOURNAL_HAS_NOTICE : 0;
    leave(journal);
    return flags;
}

bool journal_is_backed_up(Journal *journal) {
    lock_acquire(&journal->lock);
    bool is = is_backed_up(journal);
    lock_release(&journal->lock);
    return is;
}

bool journal_is_idle(Journal *journal) {
    lock_acquire(&journal->lock);
    bool is = list_empty(&journal->waiting) && list_empty(&journal->sent);
    lock_release(&journal->lock);
    return is;
}

bool journal_is_stale(Journal *journal) {
    lock_acquire(&journal->lock);
    bool is = journal->mirror.unfresh || journal->reorder;
    lock_release(&journal->lock);
    return is;
}

static void write_shape(MsgpackWriter *writer, const Sprites *sprites) {
    size_t count = (size_t)sprites->data_count;
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        count += sprites_has(sprites, column);
    write_array(writer, 2);
    write_int(writer, (int64_t)sprites->count);
    write_array(writer, count);
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (sprites_has(sprites, column))
            write_string(writer, column_key(sprites, column));
    for (int i = 0; i < sprites->data_count; i++) {
        char name[LIMIT_ID + sizeof "data."];
        Text own = *sprites->data[i].name;
        (void)snprintf(name, sizeof name, "data.%.*s", (int)own.size, own.data);
        write_string(writer, name);
    }
}

size_t journal_shape(Journal *journal, const Text *id, char *bytes, size_t room) {
    MsgpackWriter writer = {0};
    lock_acquire(&journal->lock);
    const Node *node = scene_find(&journal->mirror.scene, *id);
    if (node)
        write_shape(&writer, node->sprites);
    lock_release(&journal->lock);
    size_t size = writer.failed || writer.size > room ? 0 : writer.size;
    if (size)
        memcpy(bytes, writer.bytes.items, size);
    writer_finish(&writer);
    return size;
}

// ---- The connection ----

static double number_at(const msgpack_object *map, const char *key, double otherwise) {
    double number;
    return value_number(map_field(map, key), &number) ? number : otherwise;
}

static bool flag_at(const msgpack_object *map, const char *key) {
    const msgpack_object *value = map_field(map, key);
    return value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
}

static void note_server_clock(Journal *journal, const msgpack_object *clock) {
    journal->server_clock =
        (Clock){number_at(clock, "time", 0), journal->now, number_at(clock, "rate", 1)};
}

static void follow_server_clock(Journal *journal) {
    journal->mirror.scene.settings.clock = journal->server_clock;
    scene_tick(&journal->mirror.scene, journal->now);
}

// The clock is everybody's. So it is set only if this client was the last to set it, or if its
// objects, whose ages count by it, are the first.
static void restore(Journal *journal, const msgpack_object *server) {
    static const Error PLAYING = {ERROR_UNSUPPORTED, "the server is playing a recording"};
    Mirror *mirror = &journal->mirror;
    SceneSettings *settings = &mirror->scene.settings;
    uint64_t steps = (uint64_t)CLAMP(number_at(server, "steps", 0), 0, LAST_STEP);
    bool is_first = mirror->scene.node_ids.count && number_at(server, "objects", 0) == 0;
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
    enter_at(journal, now);
    Scene *scene = &journal->mirror.scene;
    const msgpack_object *server = map_field(hello, "_scene"), *size = map_field(hello, "size");
    double limit = number_at(map_field(hello, "limits"), "max_message", LIMIT_MESSAGE), side;
    journal->limit = (size_t)CLAMP(limit, 1024, UINT32_MAX);
    for (size_t i = 0; size->type == MSGPACK_OBJECT_ARRAY && i < MIN(size->via.array.size, 2); i++)
        if (value_number(&size->via.array.ptr[i], &side))
            *(i ? &scene->height : &scene->width) = (int)CLAMP(side, 1, LIMIT_SIDE);
    journal->connected = true;
    journal->playing = flag_at(server, "playing");
    journal->told.valid = journal->reorder = false;
    journal->retry_delay = 0;
    note_server_clock(journal, server);
    restore(journal, server);
    leave(journal);
}

void journal_disconnect(Journal *journal, int64_t now) {
    enter_at(journal, now);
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
    leave(journal);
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
    if (!journal->mirror.unfresh && journal->now >= journal->retry_at + TRIM_SECONDS)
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
    enter_at(journal, now);
    if (journal->connected)
        fill_output(journal);
    leave(journal);
    // What is not a message makes the server hang up, and the next connection starts afresh.
    *bytes = journal->output.failed ? text_of("\xc1") : next_piece(journal);
}

// ---- What the server says ----

static void read_error(const msgpack_object *value, Error *error) {
    error->code = ERROR_NONE;
    if (!value || value->type == MSGPACK_OBJECT_NIL)
        return;
    Text code = {0}, message = {"", 0};
    value_text(map_field(value, "code"), &code);
    value_text(map_field(value, "message"), &message);
    ErrorCode known = ERROR_CODE_COUNT - 1;
    while (known > ERROR_BAD_MESSAGE && !text_is(code, ERROR_NAMES[known]))
        known--;
    error_set(error, known, "%.*s", (int)MIN(message.size, sizeof error->message), message.data);
}

// NULL past the end.
static const msgpack_object *item_at(const msgpack_object *list, size_t index) {
    bool has = list && list->type == MSGPACK_OBJECT_ARRAY && index < list->via.array.size;
    return has ? &list->via.array.ptr[index] : NULL;
}

static void on_accepted(Journal *journal, const Touch *touch, const msgpack_object *result) {
    Resource *resource = touch->resource;
    if (touch->whole && (resource->freshness == RESENT || resource->touches == 1))
        mirror_set_freshness(&journal->mirror, resource, FRESH);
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

// Whether the program is to blame. If not, the resource is sent again.
static bool on_refused(Journal *journal, const Touch *touch, const Error *error) {
    Resource *resource = touch->resource;
    bool is_viewers = error->code == ERROR_LIMIT_EXCEEDED || error->code == ERROR_UNSUPPORTED;
    if (!touch->accepted && !touch->error && is_viewers)
        note(&journal->notices[JOURNAL_LOSSES], touch->method, error);
    if (!touch->accepted)
        return touch->error || !is_viewers;
    if (!resource)
        return false;
    if (mirror_retract(&journal->mirror, resource, error))
        return true;
    if (!is_viewers && !mirror_has(&journal->mirror, resource)) { // another client was quicker
        on_accepted(journal, touch, NULL);
        return false;
    }
    resource->misplaced |= touch->is_new || error->code == ERROR_NOT_FOUND;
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
        const Error *error = pair ? &own : whole;
        if (error->code && entry->cause &&
            text_starts_with(text_of(error->message), text_of("part:")))
            error = entry->cause;
        if (!error->code && touch->resource)
            on_accepted(journal, touch, pair ? item_at(pair, 1) : result);
        else if (error->code && on_refused(journal, touch, error) &&
                 entry->wait != JOURNAL_QUESTION)
            note(refusals, touch->method, error);
    }
    if (whole->code && only_asks(entry) && entry->wait != JOURNAL_QUESTION)
        note(refusals, METHOD_COUNT, whole);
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
    enter_at(journal, now);
    bool expected = !list_empty(&journal->sent);
    if (expected)
        take_response(journal, &error, item_at(response, 3), outcome);
    leave(journal);
    return expected;
}

size_t journal_acknowledge(Journal *journal, size_t count, uint64_t *next_ticket) {
    static const Error NONE = {0};
    JournalOutcome outcome = {0};
    size_t taken = 0;
    enter(journal);
    for (; taken < count && !list_empty(&journal->sent) && !entry_of(journal->sent.next)->ticket;
         taken++)
        take_response(journal, &NONE, NULL, &outcome);
    const Entry *next = list_empty(&journal->sent) ? NULL : entry_of(journal->sent.next);
    *next_ticket = next && only_asks(next) ? next->ticket : 0;
    leave(journal);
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
    const msgpack_object *fields = item_at(item_at(event, 2), 0);
    Text name, id;
    if (!fields || !value_text(item_at(event, 1), &name))
        return true;
    enter_at(journal, now);
    bool is_clock = text_is(name, "_clock");
    bool fits = !is_clock && mirror_observe(&journal->mirror, name, fields);
    if (is_clock) {
        on_clock(journal, fields);
    } else if (!fits && value_text(map_field(fields, "id"), &id)) {
        Resource *control = mirror_resource(&journal->mirror, RESOURCE_CONTROL, id, false);
        if (control)
            set_stale(journal, control, &WHY);
    }
    leave(journal);
    return fits;
}
