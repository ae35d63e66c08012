#include "renderer/effects/density/accumulate.h"

enum { TOGETHER = 4 }; // rows to a prefetch; no more than the fewest lanes

// It fills whole vectors, whose lanes past the last row are out of view.
static void find_slots(const Field *field, const Pose *pose, size_t count, bool colored,
                       uint32_t *restrict slots) {
    const Spreading spreading = span_spreading(field, field->spans);
    const int width = field->width, area = field->width * field->height;
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Points points = points_of(spreading, pose, i);
        Ints shows = colored ? points.shows & pose_shows(pose, i) : points.shows;
        shows &= LANE_NUMBERS < (int)(count - i);
        ints_store(slots + i,
                   choose(shows, points.y * width + points.x, area + (int)i + LANE_NUMBERS));
    }
}

// The next run arrives from memory while this one is counted: `next_rows` has a row for each slot.
static void count_slots(const Counts *counts, uint8_t *restrict bytes, const uint32_t *slots,
                        size_t count, const char *next_rows, size_t row_size) {
    for (size_t first = 0; first < count; first += TOGETHER) {
        __builtin_prefetch(next_rows + first * row_size);
        for (size_t i = first; i < first + TOGETHER; i++)
            if (__builtin_expect(!++bytes[slots[i]], 0))
                atomic_fetch_add_explicit(&counts->carries[slots[i]], 1, memory_order_relaxed);
    }
}

static void count_span(const Counts *counts, const Span *span, Pose *pose, uint8_t *bytes) {
    const bool colored = item_hides_rows(span->item);
    const Chunk *chunk = sprites_chunk(span->item->now.sprites, COLUMN_POSITION, span->first);
    const size_t row_size = chunk ? chunk_row_size(chunk) : 0;
    uint32_t slots[RUN_ROWS];
    for (size_t row = 0; row < span->rows; row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        pose_place(pose, span, row, count);
        if (colored)
            pose_color(pose, span, row, count);
        find_slots(counts->field, pose, count, colored, slots);
        size_t ahead = row + count + RUN_ROWS <= span->rows ? row + count : row;
        const char *rows = chunk ? chunk->data : (const void *)slots;
        count_slots(counts, bytes, slots, count, rows + ahead * row_size, row_size);
    }
}

void KERNEL(count_points)(void *context, size_t copy) {
    Counts *counts = context;
    uint8_t *bytes = memset(counts->bytes + copy * counts->slots, 0, counts->slots);
    Pose pose = {0}; // the lanes past a run's end are read, though never used
    for (size_t i = counts->next++; i < counts->span_count; i = counts->next++)
        if (!drawing_cancelled(&counts->field->plan->drawing))
            count_span(counts, counts->spans[i], &pose, bytes);
}

// Returns how many points it held.
static size_t merge_run(const Counts *counts, size_t slot, size_t count, double *restrict weights) {
    const uint32_t *carries = (const uint32_t *)counts->carries + slot; // counting is over
    const double own = counts->field->item->now.sprites->style.weight;
    int32_t sums[RUN_ROWS] = {0};
    for (size_t copy = 0; copy < counts->copies; copy++)
        for (size_t i = 0; i < count; i++)
            sums[i] += counts->bytes[copy * counts->slots + slot + i];
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = (sums[i] + 256.0 * (int32_t)carries[i]) * own;
        shown += (size_t)sums[i] + 256 * (size_t)carries[i];
    }
    return shown;
}

void KERNEL(count_merge)(void *context, size_t band) {
    Counts *counts = context;
    size_t shown = 0;
    const Field *field = counts->field;
    const size_t width = (size_t)field->width;
    const int top = (int)band * FIELD_BAND;
    for (int row = top; row < MIN(top + FIELD_BAND, field->height); row++)
        for (size_t x = 0; x < width; x += RUN_ROWS)
            shown += merge_run(counts, (size_t)row * width + x, run_length(x, width),
                               field->planes->weights + field_row(field, row) + x);
    counts->shown += shown;
}
