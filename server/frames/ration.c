#include "server/frames/ration.h"

#include <stdlib.h>

// What a sample's drawing should take.
#define SAMPLE_SECONDS 0.014
// A frame that takes up to this many times as long is drawn whole.
#define TOLERANCE 2.5
// Another size of sample makes sprites come and go, so it changes only outside these shares of the
// time, and only when so many frames in a row agree.
#define TOO_SLOW 1.25
#define TOO_QUICK 0.65
enum { AGREEING_FRAMES = 3, FIRST_ROWS = 1000000, FEWEST_ROWS = 50000 };

static double rows_of(const Ration *ration) {
    return ration->rows > 0 ? ration->rows : FIRST_ROWS;
}

size_t ration_for(const Ration *ration, const Frame *frame) {
    return (double)frame_rows(frame) > TOLERANCE * rows_of(ration) ? (size_t)rows_of(ration) : 0;
}

// The first frame of a sample also gathers it, so one frame alone says little.
static void learn_from_sample(Ration *ration, double share) {
    int verdict = share > TOO_SLOW ? -1 : share < TOO_QUICK;
    ration->votes = verdict * ration->votes > 0 ? ration->votes + verdict : verdict;
    if (abs(ration->votes) < AGREEING_FRAMES)
        return;
    ration->rows = fmax(rows_of(ration) * (verdict > 0 ? 2 : fmin(0.5, 1 / share)), FEWEST_ROWS);
    ration->votes = 0;
}

void ration_learn(Ration *ration, const Drawing *drawing, const DrawStats *stats) {
    double share = stats->seconds / SAMPLE_SECONDS;
    if (drawing->supersample > 1 || share <= 0)
        return;
    if (stats->sampled) {
        learn_from_sample(ration, share);
    } else if (stats->sprites >= FEWEST_ROWS) { // the time of fewer is that of the picture's pixels
        // Of very many rows most are hidden and cost little, which says nothing about a sample.
        double rows = fmax((double)stats->sprites / share, FEWEST_ROWS);
        bool whole = share <= TOLERANCE;
        ration->rows = whole ? fmax(rows, rows_of(ration)) : fmin(rows, rows_of(ration));
        ration->votes = 0;
    }
}
