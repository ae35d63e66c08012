#include "server/scene/row_removal.h"

#include "base/dynamic_array.h"
#include "renderer/model/chunk_stats.h"
#include "server/scene/rebase_motion.h"
#include "server/scene/row_gather.h"

#include <stdlib.h>

static int compare_rows(const void *a, const void *b) {
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    return (first > second) - (first < second);
}

RemovedRows removed_among(const Sprites *sprites, size_t *rows, size_t count) {
    size_t rising = 1, distinct = 0;
    while (rising < count && rows[rising - 1] <= rows[rising])
        rising++;
    if (rising < count)
        qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < count; i++)
        if (!distinct || rows[distinct - 1] != rows[i])
            rows[distinct++] = rows[i];
    return (RemovedRows){rows, distinct, sprites->count};
}

// How many listed rows are below this one.
static size_t removed_below(RemovedRows removed, size_t row) {
    size_t low = 0, high = removed.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (removed.rows[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A row's number once the others have closed up, or NO_ROW if it goes.
static size_t number_after(RemovedRows removed, size_t row) {
    size_t below = removed_below(removed, row);
    bool goes = row >= removed.end || (below < removed.count && removed.rows[below] == row);
    return goes ? NO_ROW : row - below;
}

// Walks the rows that stay.
typedef struct Survivors {
    RemovedRows removed;
    size_t row, passed; // the next row to look at; how many listed ones are before it
} Survivors;

// Up to `most` neighbouring survivors of one block. There must be one.
static RowRun next_survivors(Survivors *walk, size_t most) {
    const RemovedRows *removed = &walk->removed;
    for (; walk->passed < removed->count && removed->rows[walk->passed] == walk->row;
         walk->passed++)
        walk->row++;
    size_t clear = walk->passed < removed->count ? removed->rows[walk->passed] - walk->row : most;
    size_t in_block = BLOCK_ROWS - walk->row % BLOCK_ROWS;
    RowRun run = {walk->row - walk->passed, walk->row, MIN(MIN(most, clear), in_block)};
    walk->row += run.count;
    return run;
}

// Makes a chunk of the next `count` survivors, or leaves it NULL if they have none.
static bool gather(const Rows *from, double shared, Survivors *walk, size_t count, Chunk **chunk) {
    int type = -1;
    Survivors ahead = *walk;
    for (size_t left = count; left;) {
        RowRun run = next_survivors(&ahead, left);
        const Chunk *source = from->chunks[run.row / BLOCK_ROWS];
        if (source && run.count == count && source->rows == count) { // a whole chunk stays whole
            *chunk = mem_retain(source);
            *walk = ahead;
            return true;
        }
        type = source ? MAX(type, source->type) : type;
        left -= run.count;
    }
    *chunk = type < 0 ? NULL : chunk_create(type, from->width, count);
    for (size_t done = 0; *chunk && done < count;) {
        RowRun run = next_survivors(walk, count - done);
        const Chunk *source = from->chunks[run.row / BLOCK_ROWS];
        if (source)
            chunk_copy(*chunk, done, source, run.row % BLOCK_ROWS, run.count);
        else
            chunk_fill(*chunk, done, run.count, shared);
        done += run.count;
    }
    *walk = ahead;
    return *chunk || type < 0;
}

// `shared` is the value of the rows that have no chunk. NULL when memory runs out.
static Rows *rows_without(const Rows *from, double shared, RemovedRows removed) {
    size_t end = MIN(from->count, removed.end);
    Rows *rows = rows_create(end - removed_below(removed, end), from->width);
    Survivors walk = {.removed = removed};
    for (size_t i = 0; rows && i < blocks_for(rows->count); i++)
        if (!gather(from, shared, &walk, block_rows(rows->count, i), &rows->chunks[i])) {
            mem_release(rows);
            return NULL;
        }
    return rows;
}

// How rows are numbered anew. Without `sources`, the `removed` ones go, and the rest close up,
// unless they stay `in_place`.
typedef struct Renumbering {
    size_t count; // of rows afterwards
    RemovedRows removed;
    bool in_place;
    const uint32_t *sources;
    const uint32_t *numbers; // the inverse of `sources`, with UINT32_MAX for a row that goes
} Renumbering;

static size_t renumbered_row(const Renumbering *change, size_t row) {
    if (change->numbers)
        return change->numbers[row] == UINT32_MAX ? NO_ROW : change->numbers[row];
    size_t number = number_after(change->removed, row);
    return change->in_place && number != NO_ROW ? row : number;
}

// NULL when memory runs out.
static Rows *renumbered_rows(const Renumbering *change, const Rows *from, double shared) {
    if (change->sources)
        return rows_gather(from, shared, change->sources, change->count);
    return rows_without(from, shared, change->removed);
}

static bool renumber_trail(Sprites *sprites, const Renumbering *change) {
    const Trail *old = sprites->trail;
    if (!old)
        return true;
    Trail *trail = trail_create(old->count);
    while (trail && trail->count < old->count) {
        const Rows *from = old->samples[trail->count];
        Rows *sample = from->count ? renumbered_rows(change, from, NAN) : mem_retain(from);
        if (!sample)
            break;
        rows_update_stats(sample);
        trail->samples[trail->count++] = sample;
    }
    bool whole = trail && trail->count == old->count;
    sprites->trail = trail;
    mem_release(old);
    return whole;
}

typedef DYN_ARRAY(size_t) LostElements;

// Makes a chunk of the same elements with their rows' new numbers, and lists those that lose a row.
// It is the old chunk if no number changes, and NULL when memory runs out.
static Chunk *renumbered_corners(const Elements *elements, size_t first, const Renumbering *change,
                                 LostElements *lost) {
    const Chunk *old = elements->corners->chunks[first / BLOCK_ROWS];
    const NamedRows named = elements_rows(elements, first);
    const size_t below = removed_below(change->removed, named.last + 1);
    if (!change->sources && named.last < change->removed.end &&
        below == (change->in_place ? removed_below(change->removed, named.first) : 0))
        return mem_retain(old);
    Chunk *chunk = chunk_create(CHUNK_INDEX, old->width, old->rows);
    for (size_t i = 0; chunk && i < old->rows; i++) {
        bool whole = true;
        for (size_t corner = i * old->width; corner < (i + 1) * old->width; corner++) {
            size_t row = renumbered_row(change, ((const uint32_t *)old->data)[corner]);
            ((uint32_t *)chunk->data)[corner] = (uint32_t)row;
            whole &= row != NO_ROW;
        }
        if (!whole && !DYN_ARRAY_PUSH(lost, first + i)) {
            mem_release(chunk);
            return NULL;
        }
    }
    return chunk;
}

static bool replace_array(const Rows **array, const Rows *rows) {
    mem_release(*array);
    *array = rows;
    return rows;
}

static bool renumber_table(Elements *elements, const Renumbering *change) {
    const size_t count = elements_count(elements);
    Rows *corners = rows_create(count, elements->corners->width);
    LostElements lost = {0};
    bool ok = corners;
    for (size_t i = 0; ok && i < blocks_for(count); i++)
        ok = (corners->chunks[i] = renumbered_corners(elements, i * BLOCK_ROWS, change, &lost));
    replace_array(&elements->corners, corners);
    const RemovedRows removed = {lost.items, lost.count, count};
    for (const Rows **array = elements->arrays; array < elements->arrays + ELEMENT_ARRAY_COUNT;
         array++)
        if (ok && lost.count && *array)
            ok = replace_array(array, rows_without(*array, NAN, removed));
    DYN_ARRAY_FINISH(&lost);
    if (ok)
        rows_update_stats(elements->corners);
    return ok;
}

static bool renumber_elements(Sprites *sprites, const Renumbering *change) {
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        if (sprites_elements(sprites, table)->corners &&
            !renumber_table(sprites_elements(sprites, table), change))
            return false;
    return true;
}

// Keeps the rows' ages in order. New rows are the newest.
static bool renumber_queue(Sprites *sprites, const Renumbering *change) {
    List *queue = list_create(change->count);
    if (!queue)
        return false;
    size_t placed = 0;
    for (size_t i = 0; i < sprites->count; i++) {
        size_t number = renumbered_row(change, rows_take_oldest(sprites));
        if (number != NO_ROW)
            queue->items[placed++] = (uint32_t)number;
    }
    for (size_t row = 0; change->sources && placed < queue->count; row++)
        if (change->sources[row] >= sprites->count)
            queue->items[placed++] = (uint32_t)row;
    rows_set_queue(sprites, queue);
    return true;
}

static bool renumber_columns(Sprites *sprites, const Renumbering *change) {
    int count = sprites_column_count(sprites);
    Rows **kept = mem_zalloc((size_t)count * sizeof(Rows *));
    bool ok = kept;
    for (int column = 0; ok && column < count; column++) {
        if (!sprites_has(sprites, column))
            continue;
        Rows *whole = rows_of(sprites, column);
        kept[column] =
            whole ? renumbered_rows(change, whole, sprites_shared(sprites, column)) : NULL;
        ok = kept[column];
        mem_release(whole);
        rows_zero(sprites, column);
    }
    ok = ok && rows_resize(sprites, change->count);
    for (int column = 0; kept && column < count; column++) {
        if (ok && kept[column])
            rows_adopt(sprites, column, kept[column]);
        mem_release(kept[column]);
    }
    mem_release(kept);
    return ok;
}

bool rows_remove(Sprites *sprites, RemovedRows removed) {
    Renumbering change = {.count = removed.end - removed.count, .removed = removed};
    return renumber_elements(sprites, &change) && renumber_trail(sprites, &change) &&
           (!(sprites->queue || sprites->oldest) || renumber_queue(sprites, &change)) &&
           renumber_columns(sprites, &change);
}

bool rows_forget(Sprites *sprites, RemovedRows removed) {
    Renumbering change = {.removed = removed, .in_place = true};
    return renumber_elements(sprites, &change);
}

// NULL when memory runs out.
static uint32_t *inverse_of(const uint32_t *sources, size_t count, size_t old_count) {
    uint32_t *numbers = mem_alloc(old_count * sizeof *numbers);
    if (numbers)
        memset(numbers, 0xFF, old_count * sizeof *numbers);
    for (size_t row = 0; numbers && row < count; row++)
        if (sources[row] < old_count)
            numbers[sources[row]] = (uint32_t)row;
    return numbers;
}

bool rows_reorder(Sprites *sprites, const uint32_t *sources, size_t count) {
    bool aged = isfinite(sprites->style.capacity) || sprites->links.strip;
    bool inverted = aged || sprites_have_elements(sprites);
    uint32_t *numbers = inverted ? inverse_of(sources, count, sprites->count) : NULL;
    Renumbering change = {.count = count, .sources = sources, .numbers = numbers};
    if (!aged)
        rows_set_queue(sprites, NULL);
    bool ok = (numbers || !inverted) && renumber_elements(sprites, &change) &&
              renumber_trail(sprites, &change) && (!aged || renumber_queue(sprites, &change)) &&
              renumber_columns(sprites, &change);
    mem_release(numbers);
    return ok;
}

void rows_note_lives(Sprites *sprites, Selection selection) {
    double until = selects_all(sprites, selection) ? INFINITY : sprites->all_live_until;
    for (RowRun run = {0}; selection_next(selection, &run);) {
        double births[RUN_ROWS], lifetimes[RUN_ROWS];
        sprites_read(sprites, COLUMN_BORN, run.row, run.count, births);
        sprites_read(sprites, COLUMN_LIFETIME, run.row, run.count, lifetimes);
        for (size_t i = 0; i < run.count; i++) {
            // A little early, as the sum rounds otherwise than the age does.
            double end = births[i] + lifetimes[i] * (1 - 1e-15) - fabs(births[i]) * 1e-15;
            until = MIN(lifetimes[i] <= 0 ? -INFINITY : end, until);
        }
    }
    sprites->all_live_until = until;
}

void tracked_remove(TrackedRows *tracked, RemovedRows removed) {
    for (int i = 0; i < TRACKED_COUNT; i++)
        tracked->rows[i] = number_after(removed, tracked->rows[i]);
}

bool rows_remove_expired(Sprites *sprites, double time, TrackedRows *tracked) {
    if (!sprites_expire(sprites) || time < sprites->all_live_until)
        return true;
    DYN_ARRAY(size_t) expired = {0};
    AnimatedObject now;
    animated_init(&now, (Object){sprites, NULL}, time);
    bool ok = true;
    for (RowRun run = {0}; ok && selection_next(select_all(sprites), &run);) {
        double lives[RUN_ROWS];
        animated_lives(&now, run.row, run.count, lives);
        for (size_t i = 0; ok && i < run.count; i++)
            ok = lives[i] > 0 || DYN_ARRAY_PUSH(&expired, run.row + i);
    }
    if (ok && expired.count) {
        RemovedRows removed = {expired.items, expired.count, sprites->count};
        tracked_remove(tracked, removed);
        ok = rows_remove(sprites, removed);
    }
    DYN_ARRAY_FINISH(&expired);
    if (ok)
        rows_note_lives(sprites, select_all(sprites));
    return ok;
}
