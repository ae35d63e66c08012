#include "server/scene/key_index.h"

#include "base/hash_table.h"
#include "renderer/model/animation.h"
#include "renderer/model/chunk_stats.h"

#include <inttypes.h>
#include <stdio.h>

// A key from 0 to 2^32 - 1 is its own tag, and any other has a hash. While all are their own, a
// search reads nothing but slots.
typedef struct Slot {
    uint32_t tag;
    uint32_t entry; // 0 if the slot is empty; else the row plus 1, above a bit for its side
} Slot;

// Open addressing with linear probing. A join moves each entry to the other side as it meets the
// key, so one random access finds the old row, notices a repeat and stores the new row.
struct KeyIndex {
    KeyColumn columns[2]; // by side; only a join has both
    uint32_t side;
    bool hashed; // some tag is a hash
    Slot *slots;
    size_t slot_count, used;
};

// The tags of up to RUN_ROWS rows of one block.
typedef struct Tags {
    size_t first, count;
    bool hashed;
    uint32_t items[RUN_ROWS];
} Tags;

enum { PREFETCH_AHEAD = 24 };

RowKey key_of_row(const Chunk *chunk, const StringTable *texts, size_t row) {
    ExactNumber number = chunk_exact(chunk, row % BLOCK_ROWS);
    return texts ? (RowKey){.text = texts_at(texts, (size_t)number.high)}
                 : (RowKey){.number = number};
}

RowKey key_at(KeyColumn column, size_t row) {
    return key_of_row(column.rows->chunks[row / BLOCK_ROWS], column.texts, row);
}

ShownKey key_show(RowKey key) {
    ShownKey shown;
    if (key.text.data)
        snprintf(shown.text, sizeof shown.text, "\"%s\"", text_show(key.text).text);
    else if (!exact_is_integer(key.number))
        snprintf(shown.text, sizeof shown.text, "%.15g", key.number.high);
    else if (key.number.high < 0)
        snprintf(shown.text, sizeof shown.text, "%" PRId64, (int64_t)exact_bits(key.number));
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, exact_bits(key.number));
    return shown;
}

static bool keys_equal(RowKey a, RowKey b) {
    if (a.text.data || b.text.data)
        return a.text.data && b.text.data && text_equal(a.text, b.text);
    return a.number.high == b.number.high && a.number.low == b.number.low;
}

static uint32_t tag_of(RowKey key) {
    if (key.text.data)
        return (uint32_t)hash_bytes(0, key.text.data, key.text.size);
    if (key.number.high >= 0 && key.number.high < 0x1p32)
        return (uint32_t)key.number.high;
    uint64_t bits = exact_bits(key.number);
    return (uint32_t)hash_bytes(0, &bits, sizeof bits);
}

// Steps to the next run before `end`, starting from one with no rows.
static bool next_tags(Tags *tags, KeyColumn column, size_t end) {
    tags->first += tags->count;
    if (tags->first >= end)
        return false;
    tags->count = MIN(end - tags->first, RUN_ROWS - tags->first % RUN_ROWS);
    Chunk *chunk = column.rows->chunks[tags->first / BLOCK_ROWS];
    chunk_update_stats(chunk);
    const ChunkStats *stats = &chunk->stats;
    tags->hashed =
        column.texts || stats->non_finite || stats->min[0] < 0 || stats->max[0] >= 0x1p32;
    if (tags->hashed) {
        for (size_t i = 0; i < tags->count; i++)
            tags->items[i] = tag_of(key_at(column, tags->first + i));
        return true;
    }
    double numbers[RUN_ROWS];
    chunk_read(chunk, tags->first % BLOCK_ROWS, tags->count, numbers);
    for (size_t i = 0; i < tags->count; i++)
        tags->items[i] = (uint32_t)numbers[i];
    return true;
}

static uint32_t entry_of(size_t row, uint32_t side) {
    return (uint32_t)(row + 1) << 1 | side;
}

static size_t row_of(uint32_t entry) {
    return (size_t)(entry >> 1) - 1;
}

// Fibonacci hashing, under which consecutive keys hardly ever collide.
static size_t home_of(const KeyIndex *index, uint32_t tag) {
    uint32_t scattered = tag * 0x9E3779B1U;
    return (size_t)((uint64_t)scattered * index->slot_count >> 32);
}

static size_t next_place(const KeyIndex *index, size_t place) {
    return place + 1 < index->slot_count ? place + 1 : 0;
}

static bool entry_has_key(const KeyIndex *index, uint32_t entry, const RowKey *key) {
    return keys_equal(key_at(index->columns[entry & 1], row_of(entry)), *key);
}

// The key's slot, or the empty one where it belongs. With a NULL key, the tag decides.
static inline Slot *slot_for(const KeyIndex *index, uint32_t tag, const RowKey *key) {
    for (size_t place = home_of(index, tag);; place = next_place(index, place)) {
        Slot *slot = &index->slots[place];
        if (!slot->entry || (slot->tag == tag && (!key || entry_has_key(index, slot->entry, key))))
            return slot;
    }
}

// The same for each of a run's rows in turn.
static inline Slot *slot_for_row(const KeyIndex *index, KeyColumn column, const Tags *tags,
                                 size_t i) {
    for (size_t ahead = i ? i + PREFETCH_AHEAD : 0;
         ahead <= i + PREFETCH_AHEAD && ahead < tags->count; ahead++)
        __builtin_prefetch(&index->slots[home_of(index, tags->items[ahead])]);
    if (!index->hashed && !tags->hashed)
        return slot_for(index, tags->items[i], NULL);
    RowKey key = key_at(column, tags->first + i);
    return slot_for(index, tags->items[i], &key);
}

// Makes the table suit so many entries.
static bool fit_slots(KeyIndex *index, size_t wanted) {
    enum { SPARE_SLOTS = 16 };
    size_t old_count = index->slot_count, count = MIN(2 * wanted + SPARE_SLOTS, UINT32_MAX);
    if (wanted < old_count / 10 * 7 && old_count / 4 < count)
        return true;
    Slot *old = index->slots, *slots = mem_zalloc(count * sizeof *slots);
    if (!slots)
        return false;
    index->slots = slots;
    index->slot_count = count;
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].entry)
            continue;
        size_t place = home_of(index, old[i].tag);
        while (slots[place].entry)
            place = next_place(index, place);
        slots[place] = old[i];
    }
    mem_release(old);
    return true;
}

// Later entries move back over the gap, so that no search stops short.
static void erase(KeyIndex *index, uint32_t tag, uint32_t entry) {
    Slot *slots = index->slots;
    size_t gap = home_of(index, tag);
    while (slots[gap].entry != entry)
        gap = next_place(index, gap);
    for (size_t at = next_place(index, gap); slots[at].entry; at = next_place(index, at)) {
        size_t home = home_of(index, slots[at].tag);
        bool stays = gap < at ? gap < home && home <= at : gap < home || home <= at;
        if (!stays) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap] = (Slot){0};
    index->used--;
}

static void erase_rows(KeyIndex *index, size_t first, size_t end) {
    for (Tags tags = {.first = first}; next_tags(&tags, index->columns[index->side], end);) {
        for (size_t i = 0; i < tags.count; i++)
            __builtin_prefetch(&index->slots[home_of(index, tags.items[i])]);
        for (size_t i = 0; i < tags.count; i++)
            erase(index, tags.items[i], entry_of(tags.first + i, index->side));
    }
}

// Enters rows of the present side's column. `sources` is for a join, and otherwise NULL.
static bool insert_rows(KeyIndex *index, size_t first, size_t end, uint32_t *sources, Text name,
                        Error *error) {
    const uint32_t side = index->side;
    KeyColumn column = index->columns[side];
    for (Tags tags = {.first = first}; next_tags(&tags, column, end);) {
        if (!fit_slots(index, MAX(index->used + tags.count, column.rows->count)))
            return NO_MEMORY(error);
        if (column.rows->chunks[tags.first / BLOCK_ROWS]->stats.non_finite)
            return INVALID(error, "data.%s: a row has no key", text_show(name).text);
        index->hashed |= tags.hashed;
        for (size_t i = 0, row = tags.first; i < tags.count; i++, row++) {
            Slot *slot = slot_for_row(index, column, &tags, i);
            uint32_t old = slot->entry;
            if (old && (old & 1) == side)
                return INVALID(error, "data.%s: the key %s repeats, in rows %zu and %zu",
                               text_show(name).text, key_show(key_at(column, row)).text,
                               MIN(row_of(old), row), MAX(row_of(old), row));
            if (sources)
                sources[row] = (uint32_t)row_of(old); // NEW_ROW, for an empty slot
            index->used += !old;
            *slot = (Slot){tags.items[i], entry_of(row, side)};
        }
    }
    return true;
}

static void hold(KeyIndex *index, uint32_t side, KeyColumn column) {
    KeyColumn old = index->columns[side];
    index->columns[side] = (KeyColumn){mem_retain(column.rows), mem_retain(column.texts)};
    mem_release(old.rows);
    mem_release(old.texts);
}

static void clear(void *block) {
    KeyIndex *index = block;
    hold(index, 0, (KeyColumn){0});
    hold(index, 1, (KeyColumn){0});
    mem_release(index->slots);
    *index = (KeyIndex){0};
}

KeyIndex *key_index_create(void) {
    return mem_object(sizeof(KeyIndex), clear);
}

static size_t row_count(KeyColumn column) {
    return column.rows ? column.rows->count : 0;
}

bool key_index_holds(const KeyIndex *index, const DataColumn *column, size_t count) {
    KeyColumn own = index->columns[index->side];
    return own.rows && own.rows->count == count && own.texts == column->texts &&
           !memcmp(own.rows->chunks, column->chunks, blocks_for(count) * sizeof(Chunk *));
}

// How many rows, from the first on, have the same key in both columns if they have the same bytes.
static size_t comparable_rows(KeyColumn old, KeyColumn new) {
    bool alike =
        old.texts == new.texts || (old.texts && new.texts &&texts_start_with(new.texts, old.texts));
    return alike ? MIN(row_count(old), row_count(new)) : 0;
}

// Moves `row` on to the first run before `end` whose bytes differ. False if there is none.
static bool find_changed_run(const Rows *old, const Rows *new, size_t *row, size_t end) {
    while (*row < end) {
        const Chunk *a = old->chunks[*row / BLOCK_ROWS], *b = new->chunks[*row / BLOCK_ROWS];
        size_t size = chunk_row_size(a), offset = *row % BLOCK_ROWS * size;
        if (a != b &&
            (a->type != b->type || memcmp((char *)a->data + offset, (char *)b->data + offset,
                                          run_length(*row, end) * size) != 0))
            return true;
        *row += a == b ? BLOCK_ROWS - *row % BLOCK_ROWS : RUN_ROWS;
    }
    return false;
}

static bool check_count(KeyColumn column, Text name, Error *error) {
    return column.rows->count <= MOST_KEYS ||
           FAIL(error, ERROR_LIMIT_EXCEEDED, "data.%s: an object has at most %d keys",
                text_show(name).text, MOST_KEYS);
}

bool key_index_update(KeyIndex *index, KeyColumn column, Text name, Error *error) {
    KeyColumn old = index->columns[index->side];
    size_t common = comparable_rows(old, column);
    if (!check_count(column, name, error))
        return false;
    for (size_t row = 0; find_changed_run(old.rows, column.rows, &row, common); row += RUN_ROWS)
        erase_rows(index, row, row + run_length(row, common));
    if (common)
        erase_rows(index, common, old.rows->count);
    const Rows *old_rows = mem_retain(old.rows);
    if (!common)
        clear(index);
    hold(index, index->side, column);
    bool ok = true;
    for (size_t row = 0; ok && find_changed_run(old_rows, column.rows, &row, common);
         row += RUN_ROWS)
        ok = insert_rows(index, row, row + run_length(row, common), NULL, name, error);
    ok = ok && insert_rows(index, common, column.rows->count, NULL, name, error);
    mem_release(old_rows);
    if (!ok)
        clear(index);
    return ok;
}

// Erases what a join has left on the other side.
static bool erase_unmatched(KeyIndex *index, const uint32_t *sources, size_t count) {
    KeyColumn old = index->columns[!index->side];
    size_t old_count = row_count(old);
    if (index->used == count)
        return true;
    uint8_t *matched = mem_zalloc(old_count + 1);
    if (!matched)
        return false;
    for (size_t row = 0; row < count; row++)
        matched[MIN(sources[row], old_count)] = 1;
    for (uint8_t *gone = matched; (gone = memchr(gone, 0, (size_t)(matched + old_count - gone)));
         gone++) {
        size_t row = (size_t)(gone - matched);
        erase(index, tag_of(key_at(old, row)), entry_of(row, !index->side));
    }
    mem_release(matched);
    return true;
}

bool key_index_join(KeyIndex *index, KeyColumn column, uint32_t **sources, Text name,
                    Error *error) {
    KeyColumn old = index->columns[index->side];
    size_t count = column.rows->count;
    *sources = NULL;
    if (row_count(old) == count && comparable_rows(old, column) == count &&
        !find_changed_run(old.rows, column.rows, &(size_t){0}, count)) {
        hold(index, index->side, column);
        return true;
    }
    if (!check_count(column, name, error))
        return false;
    *sources = mem_alloc(count * sizeof **sources);
    if (!*sources)
        return NO_MEMORY(error);
    index->side = !index->side;
    hold(index, index->side, column);
    bool ok = insert_rows(index, 0, count, *sources, name, error) &&
              (erase_unmatched(index, *sources, count) || NO_MEMORY(error));
    hold(index, !index->side, (KeyColumn){0});
    if (!ok)
        clear(index);
    return ok;
}

size_t key_index_find(const KeyIndex *index, RowKey key) {
    return index->used ? row_of(slot_for(index, tag_of(key), &key)->entry) : SIZE_MAX;
}

void key_index_find_all(const KeyIndex *index, KeyColumn keys, size_t *rows) {
    for (Tags tags = {0}; next_tags(&tags, keys, keys.rows->count);)
        for (size_t i = 0; i < tags.count; i++)
            *rows++ = index->used ? row_of(slot_for_row(index, keys, &tags, i)->entry) : SIZE_MAX;
}
