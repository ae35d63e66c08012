// The range that a field takes when its style gives none.
#pragma once

#include "renderer/effects/density/field.h"

enum { SAMPLE_SIDE = 96 };

// Of the pixels that have weight in one row. On a log scale, only values above 0 count.
typedef struct RowExtremes {
    double least, greatest; // they cross if there are none
} RowExtremes;

// What a range is found from. A value is a pixel's weight, or its mean.
typedef struct FieldSummary {
    RowExtremes *extremes; // of each row
    // Of the values above 0 on a grid of sample_step(), where field_needs_samples().
    double sample_count, log_sum, log_squares;
} FieldSummary;

// Between the samples along a side of this length.
static inline int sample_step(int length) {
    return length / SAMPLE_SIDE + 1;
}

static inline bool field_needs_samples(const Field *field) {
    return !field->mean && field_is_log(field);
}

void summary_add_sample(FieldSummary *summary, double value);
// What the picture asks for. It reorders the extremes.
void range_of_picture(const Field *field, FieldSummary *summary, double range[2]);
// Moves `range` only as far as it must to stay close to `wanted`, so noise does not move it.
void range_follow(double range[2], const double wanted[2], bool logarithmic);
