#include "server/scene/animation_ends.h"

#include "renderer/model/object_stats.h"
#include "server/scene/row_tween_edit.h"

#include <stdlib.h>

typedef DYN_ARRAY(uint64_t) Calls;

// Whether the object's tween still moves anything.
static bool is_followed(const Sprites *sprites, TweenKey key) {
    if (key >= ROW_TWEEN_COUNT || sprites_tween(sprites, key)->rowless)
        return true;
    for (size_t block = 0; block < blocks_for(sprites->count); block++)
        if (block_timer_stats(sprites, key, block).follows)
            return true;
    return false;
}

static bool add_call(Calls *calls, uint64_t call) {
    return (calls->count && calls->items[calls->count - 1] == call) || DYN_ARRAY_PUSH(calls, call);
}

static bool end_timers(Sprites *sprites, TweenKey key, size_t block, double time, Calls *calls) {
    Chunk *chunk = rows_own(sprites, tween_timers(key), block, CHUNK_F8);
    if (!chunk)
        return false;
    chunk_touch(chunk);
    for (Timer *timer = chunk->data, *end = timer + chunk->rows; timer < end; timer++) {
        Tween tween;
        if (!timer_read(*timer, &tween) || unreported_end(&tween) > time)
            continue;
        if (!add_call(calls, tween.call))
            return false;
        timer->code += TIMER_ENDED;
    }
    return true;
}

// Marks what has ended, and lists its calls, some of them more than once.
static bool end_tweens(Sprites *sprites, double time, Calls *calls) {
    for (TweenKey key = 0; key < TWEEN_COUNT; key++) {
        if (unreported_end(sprites_tween(sprites, key)) > time)
            continue;
        Tween tween = sprites->tweens[key];
        tween.ended = true;
        if (!set_tween(sprites, key, &tween) ||
            (is_followed(sprites, key) && !add_call(calls, tween.call)))
            return false;
    }
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        for (size_t block = 0; block < timer_blocks(sprites, key); block++)
            if (block_timer_stats(sprites, key, block).next_end <= time &&
                !end_timers(sprites, key, block, time, calls))
                return false;
    return true;
}

static int compare_calls(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void scene_report_endings(Scene *scene, void (*report)(void *context, Text id), void *context) {
    Calls calls = {0};
    for (bool ok = true; ok && scene_next_ending(scene) <= scene->time; calls.count = 0) {
        Node *node = CONTAINER(scene->ends.items[0].entry, Node, end);
        bool before = mem_allow_over_budget(true);
        // The marks change no picture, so they need no commit.
        ok = sprites_next_end(node->sprites) > scene->time ||
             (node_unshare(node) && end_tweens(node->sprites, scene->time, &calls));
        mem_allow_over_budget(before);
        ends_forget(&scene->ends, &node->end);
        ends_expect(&scene->ends, &node->end, sprites_next_end(node->sprites));
        if (calls.count > 1)
            qsort(calls.items, calls.count, sizeof *calls.items, compare_calls);
        for (size_t i = 0; i < calls.count; i++)
            if (!i || calls.items[i] != calls.items[i - 1])
                report(context, *node->sprites->id);
    }
    if (calls.items)
        DYN_ARRAY_FINISH(&calls);
}
