#include "server/ui/seat/frame_history.h"

#include "base/platform/clock.h"

enum { MAX_ENTRIES = 4096, BYTES_PER_ROW = 16, BUDGET_DIVISOR = 8 };

typedef struct Entry {
    ListNode link;
    PresentedFrame presented;
    double added_at;
    size_t bytes; // about what it holds that the next does not
} Entry;

void presented_frame_set(PresentedFrame *to, const PresentedFrame *from) {
    const Frame *old = to->frame;
    *to = from ? *from : (PresentedFrame){0};
    mem_retain(to->frame);
    mem_release(old);
}

void frame_history_init(FrameHistory *history, double max_age) {
    *history = (FrameHistory){.max_age = max_age};
    list_init(&history->entries);
}

static Entry *oldest(const FrameHistory *history) {
    return CONTAINER(history->entries.next, Entry, link);
}

static void evict_oldest(FrameHistory *history) {
    Entry *entry = oldest(history);
    list_remove(&entry->link);
    history->bytes -= entry->bytes;
    history->count--;
    mem_release(entry->presented.frame);
    mem_release(entry);
}

void frame_history_trim(FrameHistory *history, size_t count) {
    while (history->count > count)
        evict_oldest(history);
}

void frame_history_evict_before(FrameHistory *history, uint64_t number) {
    while (history->count && oldest(history)->presented.number < number)
        evict_oldest(history);
}

static size_t unshared_bytes(const Frame *frame, const Frame *next) {
    size_t bytes = frame->objects.count * sizeof(Object);
    for (size_t i = 0; i < frame->objects.count; i++) {
        const Sprites *sprites = frame->objects.items[i].sprites;
        if (i >= next->objects.count || next->objects.items[i].sprites != sprites)
            bytes += sizeof *sprites + sprites->count * BYTES_PER_ROW;
    }
    return bytes;
}

void frame_history_add(FrameHistory *history, const PresentedFrame *presented) {
    Entry *entry = mem_zalloc(sizeof *entry);
    if (!entry)
        return;
    if (history->count) {
        Entry *newest = CONTAINER(history->entries.previous, Entry, link);
        newest->bytes = unshared_bytes(newest->presented.frame, presented->frame);
        history->bytes += newest->bytes;
    }
    while (history->count == MAX_ENTRIES || history->bytes > mem_limit() / BUDGET_DIVISOR)
        evict_oldest(history);
    presented_frame_set(&entry->presented, presented);
    entry->added_at = seconds_now();
    list_append(&history->entries, &entry->link);
    history->count++;
}

const PresentedFrame *frame_history_find(FrameHistory *history, uint64_t number) {
    frame_history_expire(history);
    LIST_EACH(link, &history->entries)
        if (CONTAINER(link, Entry, link)->presented.number == number)
            return &CONTAINER(link, Entry, link)->presented;
    return NULL;
}

double frame_history_expire(FrameHistory *history) {
    while (history->count) {
        double left = oldest(history)->added_at + history->max_age - seconds_now();
        if (left > 0 && !mem_under_pressure())
            return left;
        evict_oldest(history);
    }
    return INFINITY;
}
