#include "server/render_queue/lod_budget.h"

#include <stdlib.h>

// What a sample's drawing should take.
#define SAMPLE_SECONDS 0.014
// A frame that takes up to this many times as long is drawn whole.
#define TOLERANCE 2.5
// Another size of sample makes sprites come and go, so it changes only outside these shares of the
// time, and only when so many frames in a row agree.
#define TOO_SLOW 1.25
#define TOO_QUICK 0.65
enum { AGREEING_FRAMES = 3, INITIAL_ROWS = 1000000, MIN_ROWS = 50000 };

static double rows_of(const LodBudget *lod_budget) {
    return lod_budget->rows > 0 ? lod_budget->rows : INITIAL_ROWS;
}

size_t lod_budget_for(const LodBudget *lod_budget, const Frame *frame) {
    return (double)frame_rows(frame) > TOLERANCE * rows_of(lod_budget) ? (size_t)rows_of(lod_budget)
                                                                       : 0;
}

// The first frame of a sample also gathers it, so one frame alone says little.
static void update_from_sample(LodBudget *lod_budget, double fraction) {
    int verdict = fraction > TOO_SLOW ? -1 : fraction < TOO_QUICK;
    lod_budget->votes = verdict * lod_budget->votes > 0 ? lod_budget->votes + verdict : verdict;
    if (abs(lod_budget->votes) < AGREEING_FRAMES)
        return;
    lod_budget->rows =
        fmax(rows_of(lod_budget) * (verdict > 0 ? 2 : fmin(0.5, 1 / fraction)), MIN_ROWS);
    lod_budget->votes = 0;
}

void lod_budget_update(LodBudget *lod_budget, const Drawing *drawing, const DrawStats *stats) {
    double fraction = stats->seconds / SAMPLE_SECONDS;
    if (drawing->supersample > 1 || fraction <= 0)
        return;
    if (stats->sampled) {
        update_from_sample(lod_budget, fraction);
    } else if (stats->sprites >= MIN_ROWS && !stats->culled) {
        // Otherwise the time is that of the picture's pixels, or of finding the rows that show.
        // Of very many rows most are hidden and cost little, which says nothing about a sample.
        double rows = fmax((double)stats->sprites / fraction, MIN_ROWS);
        bool whole = fraction <= TOLERANCE;
        lod_budget->rows =
            whole ? fmax(rows, rows_of(lod_budget)) : fmin(rows, rows_of(lod_budget));
        lod_budget->votes = 0;
    }
}
