// The program's side of a journal.
#include "clients/c/journal/send_queue.h"
#include "server/methods/handlers.h"

#include <stdio.h>

Journal *journal_create(bool drop) {
    Journal *journal = mem_zalloc(sizeof *journal);
    if (!journal)
        return NULL;
    lock_init(&journal->lock);
    journal_enter(journal);
    journal->forks = forks_so_far();
    journal->drop = drop;
    mirror_init(&journal->mirror);
    list_init(&journal->waiting);
    list_init(&journal->sent);
    journal_leave(journal);
    return journal;
}

void journal_destroy(Journal *journal) {
    if (!journal || journal->forks != forks_so_far())
        return;
    journal_disconnect(journal, 0);
    journal_enter(journal);
    mirror_finish(&journal->mirror);
    journal_leave(journal);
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
    for (size_t i = 0; i < entry->effects.touches.count; i++) {
        const Touch *touch = &entry->effects.touches.items[i];
        if (touch->is_new && touch->resource) // it has no place on the server until it is sent
            touch->resource->placed = 0;
        if (touch->whole && touch->resource && touch->resource->freshness == STALE)
            mirror_set_freshness(&journal->mirror, touch->resource, RESENT);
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
    journal_enter_at(journal, now);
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
    journal_leave(journal);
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

void journal_take_notice(Journal *journal, JournalTopic topic, JournalNotice *notice) {
    lock_acquire(&journal->lock);
    *notice = journal->notices[topic];
    journal->notices[topic].count = 0;
    lock_release(&journal->lock);
}

// New rows need not bring a column that only `animate` has made.
static bool is_listed(const Sprites *sprites, Column column) {
    return sprites_has(sprites, column) && !sprites_is_implicit(sprites, column);
}

static void write_shape(MsgpackWriter *writer, const Sprites *sprites) {
    size_t count = (size_t)sprites->data_count;
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        count += is_listed(sprites, column);
    write_array(writer, 2);
    write_int(writer, (int64_t)sprites->count);
    write_array(writer, count);
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (is_listed(sprites, column))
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
