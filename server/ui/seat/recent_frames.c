#include "server/ui/seat/recent_frames.h"

#include "base/platform/clock.h"

#define KEPT_SECONDS 1
enum { BYTES_PER_ROW = 16, SHARE_OF_BUDGET = 8 };

#define ENTRY(history, place) (&(history)->ring[((history)->first + (place)) % MOST_REMEMBERED])

void shown_frame_set(ShownFrame *showing, const ShownFrame *from) {
    const Frame *old = showing->frame;
    *showing = from ? *from : (ShownFrame){0};
    mem_retain(showing->frame);
    mem_release(old);
}

static void drop_oldest(RecentFrames *history) {
    shown_frame_set(&ENTRY(history, 0)->showing, NULL);
    history->bytes -= ENTRY(history, 0)->bytes;
    history->first = (history->first + 1) % MOST_REMEMBERED;
    history->count--;
}

void recent_frames_keep_last(RecentFrames *history, size_t count) {
    while (history->count > count)
        drop_oldest(history);
}

void recent_frames_finish(RecentFrames *history) {
    recent_frames_keep_last(history, 0);
}

void recent_frames_drop_before(RecentFrames *history, uint64_t number) {
    while (history->count && ENTRY(history, 0)->showing.number < number)
        drop_oldest(history);
}

static size_t bytes_apart(const Frame *frame, const Frame *next) {
    size_t bytes = frame->objects.count * sizeof(Object);
    for (size_t i = 0; i < frame->objects.count; i++) {
        const Sprites *sprites = frame->objects.items[i].sprites;
        if (i >= next->objects.count || next->objects.items[i].sprites != sprites)
            bytes += sizeof *sprites + sprites->count * BYTES_PER_ROW;
    }
    return bytes;
}

void recent_frames_add(RecentFrames *history, const ShownFrame *showing) {
    if (history->count) {
        size_t last = history->count - 1;
        ENTRY(history, last)->bytes =
            bytes_apart(ENTRY(history, last)->showing.frame, showing->frame);
        history->bytes += ENTRY(history, last)->bytes;
    }
    while (history->count == MOST_REMEMBERED || history->bytes > mem_limit() / SHARE_OF_BUDGET)
        drop_oldest(history);
    size_t place = history->count++;
    shown_frame_set(&ENTRY(history, place)->showing, showing);
    ENTRY(history, place)->time = seconds_now();
    ENTRY(history, place)->bytes = 0;
}

const ShownFrame *recent_frames_find(RecentFrames *history, uint64_t number) {
    recent_frames_expire(history);
    for (size_t place = 0; place < history->count; place++)
        if (ENTRY(history, place)->showing.number == number)
            return &ENTRY(history, place)->showing;
    return NULL;
}

double recent_frames_expire(RecentFrames *history) {
    while (history->count) {
        double left =
            history->lasting ? INFINITY : ENTRY(history, 0)->time + KEPT_SECONDS - seconds_now();
        if (left > 0 && !mem_scarce())
            return left;
        drop_oldest(history);
    }
    return INFINITY;
}
