// Runs a RowFilter over rows.
#include "base/dynamic_array.h"
#include "renderer/model/animation.h"
#include "renderer/model/number_set.h"

static bool lies_within(const RowTest *test, const Chunk *chunk, size_t row) {
    ExactNumber value = chunk_exact(chunk, row);
    size_t low = 0, high = test->count;
    while (low < high) { // finds the first interval that ends at or above the value
        size_t middle = (low + high) / 2;
        const Interval *interval = &test->intervals[middle];
        if (exact_at_most(value, interval->max))
            high = middle;
        else
            low = middle + 1;
    }
    return low < test->count && exact_at_most(test->intervals[low].min, value);
}

static void mark_floats(const Interval *interval, const UnalignedFloat *restrict values,
                        size_t count, uint8_t *restrict within) {
    float min = interval->single_min, max = interval->single_max;
    for (size_t i = 0; i < count; i++)
        within[i] |= (values[i] >= min) & (values[i] <= max);
}

static void mark_doubles(const Interval *interval, const UnalignedDouble *restrict values,
                         size_t count, uint8_t *restrict within) {
    double min = interval->min.high, max = interval->max.high;
    min = interval->min.low > 0 ? nextafter(min, INFINITY) : min;
    max = interval->max.low < 0 ? nextafter(max, -INFINITY) : max;
    for (size_t i = 0; i < count; i++)
        within[i] |= (values[i] >= min) & (values[i] <= max);
}

static void look_up(const RowTest *test, const Chunk *chunk, size_t row, size_t count,
                    uint8_t *restrict within) {
    const NumberSet *singles = test->singles, *doubles = test->doubles;
    const UnalignedFloat *floats = chunk->data;
    const UnalignedDouble *numbers = chunk->data;
    if (chunk->type == CHUNK_F4)
        for (size_t i = 0; i < count; i++)
            within[i] = number_set_has(singles, floats[row + i]);
    else if (chunk->type == CHUNK_F8)
        for (size_t i = 0; i < count; i++)
            within[i] = number_set_has(doubles, numbers[row + i]);
    else
        for (size_t i = 0; i < count; i++)
            within[i] = lies_within(test, chunk, row + i);
}

static void run_test(const RowTest *test, const Chunk *chunk, size_t row, size_t count,
                     uint8_t *restrict passes) {
    uint8_t within[BLOCK_ROWS], negated = test->negated;
    bool search = chunk->type == CHUNK_EXACT || test->count > FEW_INTERVALS;
    memset(within, 0, count);
    if (search)
        look_up(test, chunk, row, count, within);
    for (size_t i = 0; !search && i < test->count; i++) {
        if (chunk->type == CHUNK_F4)
            mark_floats(&test->intervals[i], (const UnalignedFloat *)chunk->data + row, count,
                        within);
        else
            mark_doubles(&test->intervals[i], (const UnalignedDouble *)chunk->data + row, count,
                         within);
    }
    for (size_t i = 0; i < count; i++)
        passes[i] &= within[i] ^ negated;
}

size_t filter_rows(const AnimatedObject *now, size_t row, size_t count, uint8_t *passes) {
    const RowFilter *row_filter = now->sprites->derived.row_filter;
    memset(passes, 1, count);
    if (!row_filter)
        return count;
    for (const RowTest *test = row_filter->tests; test < row_filter->tests + row_filter->count;
         test++)
        run_test(test, sprites_chunk(now->sprites, test->column, row), row % BLOCK_ROWS, count,
                 passes);
    uint16_t passed = 0;
    for (size_t i = 0; i < count; i++)
        passed += passes[i];
    return passed;
}
