#include "server/frames/ration.h"

// What a sample's drawing should take, which leaves some of a 60 Hz frame for showing it.
#define SAMPLE_SECONDS 0.012
// A frame that takes up to this many times as long is drawn whole.
#define TOLERANCE 3
// Another size of sample makes sprites come and go, so small errors are left alone.
#define DEAD_BAND 1.25
enum { FIRST_ROWS = 1000000, FEWEST_ROWS = 50000 };

static double rows_of(const Ration *ration) {
    return ration->rows > 0 ? ration->rows : FIRST_ROWS;
}

size_t ration_for(const Ration *ration, const Frame *frame) {
    return (double)frame_rows(frame) > TOLERANCE * rows_of(ration) ? (size_t)rows_of(ration) : 0;
}

void ration_learn(Ration *ration, const Drawing *drawing, const DrawStats *stats) {
    double drawn = (double)(stats->sampled ? drawing->most_rows : stats->sprites);
    // The time of a few rows is that of the picture's pixels.
    if (drawing->supersample > 1 || drawn < FEWEST_ROWS || stats->seconds <= 0)
        return;
    double rows = rows_of(ration), factor = drawn * SAMPLE_SECONDS / stats->seconds / rows;
    if (stats->sampled) // one frame that the system delayed should not count for much
        factor = CLAMP(factor, 0.5, 2);
    if (factor > DEAD_BAND || factor < 1 / DEAD_BAND)
        ration->rows = fmax(rows * factor, FEWEST_ROWS);
}
