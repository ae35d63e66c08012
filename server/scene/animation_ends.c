#include "server/scene/animation_ends.h"

#include "renderer/model/object_stats.h"
#include "server/scene/row_tween_edit.h"

#include <stdlib.h>

typedef DYN_ARRAY(uint64_t) Calls;

static void put(Scene *scene, size_t place, ExpectedEnd end) {
    scene->ends.items[place] = end;
    end.node->end_place = place + 1;
}

// Puts `end` in the heap, starting from a place that is free.
static void sift(Scene *scene, size_t place, ExpectedEnd end) {
    const ExpectedEnd *heap = scene->ends.items;
    for (; place && end.time < heap[(place - 1) / 2].time; place = (place - 1) / 2)
        put(scene, place, heap[(place - 1) / 2]);
    for (size_t child; (child = 2 * place + 1) < scene->ends.count; place = child) {
        child += child + 1 < scene->ends.count && heap[child + 1].time < heap[child].time;
        if (end.time <= heap[child].time)
            break;
        put(scene, place, heap[child]);
    }
    put(scene, place, end);
}

bool ends_reserve(Scene *scene) {
    return DYN_ARRAY_RESERVE(&scene->ends, scene->ends.count + 1);
}

void ends_expect(Scene *scene, Node *node, double time) {
    if (time < (node->end_place ? scene->ends.items[node->end_place - 1].time : INFINITY))
        sift(scene, node->end_place ? node->end_place - 1 : scene->ends.count++,
             (ExpectedEnd){time, node});
}

void ends_forget(Scene *scene, Node *node) {
    if (!node->end_place)
        return;
    ExpectedEnd last = scene->ends.items[--scene->ends.count];
    if (last.node != node)
        sift(scene, node->end_place - 1, last);
    node->end_place = 0;
}

static double unreported_end(const Tween *tween) {
    return tween && !tween->ended ? tween_end(tween) : INFINITY;
}

static size_t timer_blocks(const Sprites *sprites, TweenKey key) {
    return sprites_has(sprites, tween_timers(key)) ? blocks_for(sprites->count) : 0;
}

double sprites_next_end(const Sprites *sprites) {
    double next = INFINITY;
    for (TweenKey key = 0; key < TWEEN_COUNT; key++)
        next = fmin(next, unreported_end(sprites_tween(sprites, key)));
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        for (size_t block = 0; block < timer_blocks(sprites, key); block++)
            next = fmin(next, block_timer_stats(sprites, key, block).next_end);
    return next;
}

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

// The marks change no picture, so the node's new version needs no commit.
static bool unshare(Node *node) {
    if (!mem_shared(node->sprites))
        return true;
    Sprites *copy = sprites_copy(node->sprites);
    if (copy) {
        mem_release(node->sprites);
        node->sprites = copy;
    }
    return copy;
}

static int compare_calls(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void scene_report_endings(Scene *scene, void (*report)(void *context, Text id), void *context) {
    Calls calls = {0};
    for (bool ok = true; ok && scene_next_ending(scene) <= scene->time; calls.count = 0) {
        Node *node = scene->ends.items[0].node;
        bool before = mem_allow_over_budget(true);
        ok = sprites_next_end(node->sprites) > scene->time ||
             (unshare(node) && end_tweens(node->sprites, scene->time, &calls));
        mem_allow_over_budget(before);
        ends_forget(scene, node);
        ends_expect(scene, node, sprites_next_end(node->sprites));
        if (calls.count > 1)
            qsort(calls.items, calls.count, sizeof *calls.items, compare_calls);
        for (size_t i = 0; i < calls.count; i++)
            if (!i || calls.items[i] != calls.items[i - 1])
                report(context, *node->sprites->id);
    }
    if (calls.items)
        DYN_ARRAY_FINISH(&calls);
}
