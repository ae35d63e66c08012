#include "server/live/history.h"

#include "base/platform/clock.h"
#include "base/reclaim.h"
#include "server/scene/state_size.h"

#include <stdio.h>

enum { MOST_KEPT = 1 << 14 };
// A history that yields takes this share of the time, after a burst of so many seconds.
#define TIME_SHARE 0.05
#define BURST_SECONDS 0.1

void history_init(History *history) {
    *history = (History){.credit = BURST_SECONDS};
    lock_init(&history->lock);
}

void history_finish(History *history) {
    history_set_limit(history, 0, false);
    lock_finish(&history->lock);
}

static void measure(History *history, size_t index) {
    KeptStep *own = &history->kept.items[index];
    history->bytes -= own->bytes;
    own->bytes = index + 1 < history->kept.count ? state_size_beyond(own->state, own[1].state) : 0;
    history->bytes += own->bytes;
}

static void drop(History *history, size_t index) {
    KeptStep *own = &history->kept.items[index];
    history->bytes -= own->bytes;
    mem_release(own->state);
    memmove(own, own + 1, (--history->kept.count - index) * sizeof *own);
    if (index)
        measure(history, index - 1);
}

// Drops the step that leaves the smallest gap for its age, so gaps grow evenly into the past. The
// first and the last go only when no other is left.
static void thin(History *history) {
    const KeptStep *kept = history->kept.items;
    const size_t last = history->kept.count - 1;
    size_t best = 0;
    double best_gap = 1, best_age = 0;
    for (size_t i = 1; i < last; i++) {
        const double gap = kept[i + 1].step - kept[i - 1].step;
        const double age = kept[last].step - kept[i].step;
        if (gap * best_age < best_gap * age) {
            best = i;
            best_gap = gap;
            best_age = age;
        }
    }
    drop(history, best);
}

// It stays clear of mem_under_pressure(), which would hold back other things for its sake.
static void trim(History *history) {
    while (history->kept.count &&
           (!history->limit || history->bytes > history->limit || history->kept.count > MOST_KEPT ||
            mem_used() > mem_limit() / 16 * 11))
        thin(history);
    if (!history->kept.count)
        DYN_ARRAY_FINISH(&history->kept);
}

void history_set_limit(History *history, size_t limit, bool yields) {
    history->limit = limit;
    history->yields = yields;
    lock_acquire(&history->lock);
    trim(history);
    lock_release(&history->lock);
}

static void keep(History *history, Scene *scene) {
    const SeriesSet *series = scene->settings.series;
    scene->settings.series = NULL; // or each step would copy them
    const KeptStep added = {scene_state(scene), (double)scene->settings.steps - 1, 0};
    scene->settings.series = series;
    lock_acquire(&history->lock);
    while (history->kept.count && history->kept.items[history->kept.count - 1].step >= added.step)
        drop(history, history->kept.count - 1);
    if (!added.state || !DYN_ARRAY_PUSH(&history->kept, added))
        mem_release(added.state);
    else if (history->kept.count > 1)
        measure(history, history->kept.count - 2);
    trim(history);
    lock_release(&history->lock);
}

void history_add(History *history, Scene *scene) {
    if (!history->limit)
        return;
    const double start = seconds_now();
    history->credit = fmin(history->credit + (start - history->fed) * TIME_SHARE, BURST_SECONDS);
    history->fed = start;
    if (history->yields && history->credit < 0)
        return;
    const bool before = mem_optional(true); // reclaiming would take the lock again
    keep(history, scene);
    mem_optional(before);
    history->credit = fmax(history->credit - (seconds_now() - start), -BURST_SECONDS);
}

bool history_reclaim(History *history, size_t size) {
    lock_acquire(&history->lock);
    const bool any = history->kept.count;
    while (history->kept.count && mem_used() + size > mem_limit())
        thin(history);
    lock_release(&history->lock);
    return any;
}

size_t history_count(History *history) {
    lock_acquire(&history->lock);
    const size_t count = history->kept.count;
    lock_release(&history->lock);
    return count;
}

// The first that is not before the step.
static size_t search(const History *history, double step) {
    size_t low = 0, high = history->kept.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (history->kept.items[middle].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double history_nearest(History *history, double step, bool after) {
    lock_acquire(&history->lock);
    const size_t index = after ? search(history, step) : search(history, floor(step) + 1) - 1;
    const double found = index < history->kept.count ? history->kept.items[index].step : NAN;
    lock_release(&history->lock);
    return found;
}

const SceneState *history_state(History *history, double step, Error *error) {
    lock_acquire(&history->lock);
    const size_t index = search(history, step);
    const bool is_kept = index < history->kept.count && history->kept.items[index].step == step;
    const SceneState *state = is_kept ? mem_retain(history->kept.items[index].state) : NULL;
    lock_release(&history->lock);
    if (state)
        return state;
    const double before = history_nearest(history, step, false);
    const double after = history_nearest(history, step, true);
    char others[96];
    if (isnan(before) && isnan(after))
        snprintf(others, sizeof others, "none is%s",
                 history->limit ? "" : ", without --history; in a recording, use playback");
    else if (isnan(before) || isnan(after))
        snprintf(others, sizeof others, "the nearest is %.0f", fmin(before, after));
    else
        snprintf(others, sizeof others, "the nearest are %.0f and %.0f", before, after);
    error_set(error, ERROR_NOT_FOUND, "step: %.0f is not kept; %s", step, others);
    return NULL;
}
