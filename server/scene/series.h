// Named numbers against the step, in bounded memory. Steps fall into aligned buckets, as wide as
// the least power of two that fills no more than SERIES_BUCKETS. A bucket keeps its first, least,
// greatest and last samples (M4 aggregation), and its first gap.
//
// So what is kept depends only on the samples, and the kept ones alone give the same series again.
#pragma once

#include "base/text.h"

enum { SERIES_BUCKETS = 1024, BUCKET_SAMPLES = 5 };

typedef struct Sample {
    double step, value; // the step is whole; the value is finite, or NaN for a gap
} Sample;

// Both are reference-counted blocks, and are copied on write.
typedef struct Series {
    const Text *name;
    size_t count, room, buckets;
    int shift;      // a bucket is 2^shift steps wide
    Sample items[]; // by step
} Series;

// NULL is an empty one. A series with no samples is only room, and counts as absent.
typedef struct SeriesSet {
    size_t count;
    Series *items[];
} SeriesSet;

// With room to be given `samples`. NULL when memory runs out.
Series *series_create(Text name, size_t samples);
// It takes the place of one at the same step. The series must be unshared, and have room.
void series_add(Series *series, Sample sample);
// The samples of `given`, and those of `old` before and after them. NULL when memory runs out.
Series *series_splice(const Series *old, const Series *given);
// The place of the first sample at or after the step.
size_t series_search(const Series *series, double step);

// NULL if there is none.
const Series *series_find(const SeriesSet *set, Text name);
size_t series_count(const SeriesSet *set);
// Drops the series that have no samples, if the set is unshared.
void series_sweep(const SeriesSet *set);
// The place in the set of an unshared series of this name, with room for a sample. It lasts until
// the next call, but the series does until series_sweep(). No value changes. NULL when memory runs
// out.
Series **series_reserve(const SeriesSet **set, Text name);
