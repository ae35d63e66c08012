#include "server/scene/series.h"

#include "base/allocator.h"
#include "base/dynamic_array.h"

#include <math.h>

enum { MOST_SAMPLES = SERIES_BUCKETS * BUCKET_SAMPLES + 1 }; // with one that is being added

static void series_finish(void *series) {
    mem_release(((Series *)series)->name);
}

Series *series_create(Text name, size_t samples) {
    const size_t room = MIN(samples, MOST_SAMPLES);
    Series *series = mem_object(sizeof *series + room * sizeof(Sample), series_finish);
    if (series && (series->name = text_copy(name))) {
        series->room = room;
        return series;
    }
    mem_release(series);
    return NULL;
}

static bool share_bucket(const Series *series, const Sample *a, const Sample *b) {
    return (uint64_t)a->step >> series->shift == (uint64_t)b->step >> series->shift;
}

// Of equal values, the earliest is kept.
static void append(Series *series, Sample sample) {
    Sample *last = &series->items[series->count], *first = last;
    *last = sample;
    while (first > series->items && share_bucket(series, first - 1, last))
        first--;
    series->buckets += first == last;
    const Sample *least = NULL, *greatest = NULL, *gap = NULL;
    for (const Sample *at = last + 1; at-- != first;) {
        if (isnan(at->value)) {
            gap = at;
            continue;
        }
        least = !least || at->value <= least->value ? at : least;
        greatest = !greatest || at->value >= greatest->value ? at : greatest;
    }
    Sample *end = first + 1;
    for (const Sample *at = end; at <= last; at++)
        if (at == least || at == greatest || at == gap || at == last)
            *end++ = *at;
    series->count = (size_t)(end - series->items);
}

static void rebucket(Series *series, int shift) {
    const size_t count = series->count;
    series->count = series->buckets = 0;
    series->shift = shift;
    for (size_t i = 0; i < count; i++)
        append(series, series->items[i]);
}

size_t series_search(const Series *series, double step) {
    size_t low = 0, high = series->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (series->items[middle].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void series_add(Series *series, Sample sample) {
    sample.value = isfinite(sample.value) ? sample.value : NAN;
    if (!series->count || series->items[series->count - 1].step < sample.step) {
        append(series, sample);
    } else {
        const size_t place = series_search(series, sample.step);
        Sample *at = &series->items[place];
        if (at->step != sample.step)
            memmove(at + 1, at, (series->count++ - place) * sizeof *at);
        *at = sample;
        rebucket(series, 0);
    }
    while (series->buckets > SERIES_BUCKETS)
        rebucket(series, series->shift + 1);
}

static void add_run(Series *series, const Series *from, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        series_add(series, from->items[i]);
}

Series *series_splice(const Series *old, const Series *given) {
    if (!given->count)
        return mem_retain(old);
    Series *series = series_create(*old->name, old->count + given->count);
    if (series) {
        add_run(series, old, 0, series_search(old, given->items[0].step));
        add_run(series, given, 0, given->count);
        add_run(series, old, series_search(old, given->items[given->count - 1].step + 1),
                old->count);
    }
    return series;
}

static size_t place_of(const SeriesSet *set, Text name) {
    size_t place = 0;
    while (set && place < set->count && !text_equal(*set->items[place]->name, name))
        place++;
    return place;
}

const Series *series_find(const SeriesSet *set, Text name) {
    const size_t place = place_of(set, name);
    return set && place < set->count && set->items[place]->count ? set->items[place] : NULL;
}

size_t series_count(const SeriesSet *set) {
    size_t count = 0;
    for (size_t i = 0; set && i < set->count; i++)
        count += set->items[i]->count > 0;
    return count;
}

void series_sweep(const SeriesSet *set) {
    if (!set || mem_shared(set))
        return;
    SeriesSet *own = (SeriesSet *)set;
    size_t kept = 0;
    for (size_t i = 0; i < own->count; i++) {
        if (own->items[i]->count)
            own->items[kept++] = own->items[i];
        else
            mem_release(own->items[i]);
    }
    own->count = kept;
}

static void set_finish(void *block) {
    const SeriesSet *set = block;
    for (size_t i = 0; i < set->count; i++)
        mem_release(set->items[i]);
}

Series **series_reserve(const SeriesSet **set, Text name) {
    const size_t count = *set ? (*set)->count : 0, place = place_of(*set, name);
    if (place == count || mem_shared(*set)) {
        SeriesSet *copy = mem_object(sizeof *copy + (count + 1) * sizeof(Series *), set_finish);
        if (!copy)
            return NULL;
        for (; copy->count < count; copy->count++)
            copy->items[copy->count] = mem_retain((*set)->items[copy->count]);
        mem_release(*set);
        *set = copy;
    }
    SeriesSet *own = (SeriesSet *)*set;
    const Series *old = place < count ? own->items[place] : NULL;
    if (old && old->count < old->room && !mem_shared(old))
        return &own->items[place];
    Series *series = series_create(name, old ? 2 * old->count + 1 : 16);
    if (!series)
        return NULL;
    if (old) {
        series->count = old->count;
        series->buckets = old->buckets;
        series->shift = old->shift;
        memcpy(series->items, old->items, old->count * sizeof(Sample));
    }
    mem_release(old);
    own->items[place] = series;
    own->count += !old;
    return &own->items[place];
}
