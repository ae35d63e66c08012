#include "server/scene/data_columns.h"

#include "base/dynamic_array.h"

Column data_add(Sprites *sprites, Text name) {
    DataColumn *data = mem_resize(sprites->data, (size_t)(sprites->data_count + 1) * sizeof *data);
    if (!data)
        return 0;
    sprites->data = data;
    DataColumn data_column = {.name = text_copy(name),
                              .chunks = mem_zalloc(blocks_for(sprites->count) * sizeof(Chunk *))};
    if (!data_column.name || !data_column.chunks) {
        mem_release(data_column.name);
        mem_release(data_column.chunks);
        return 0;
    }
    data[sprites->data_count] = data_column;
    return COLUMN_COUNT + sprites->data_count++;
}

void data_drop(Sprites *sprites, Column column) {
    DataColumn *data_column = sprites_data_column(sprites, column);
    rows_zero(sprites, column);
    mem_release(data_column->name);
    mem_release(data_column->texts);
    mem_release(data_column->chunks);
    sprites->data_count--;
    memmove(data_column, data_column + 1,
            (size_t)(sprites->data + sprites->data_count - data_column) * sizeof *data_column);
}

const StringTable **column_texts(const Sprites *sprites, Column column) {
    return column == COLUMN_TEXT ? (const StringTable **)&sprites->texts
                                 : &sprites_data_column(sprites, column)->texts;
}

// The same rows with each code replaced by its item of `map`. NULL when memory runs out.
static Rows *recode(const Rows *from, const uint32_t *map) {
    Rows *rows = rows_allocate(CHUNK_F4, 1, from->count);
    for (size_t block = 0; rows && block < blocks_for(rows->count); block++) {
        const Chunk *source = from->chunks[block], *chunk = rows->chunks[block];
        for (size_t i = 0; i < source->rows; i++)
            ((float *)chunk->data)[i] = (float)map[(int32_t)((const float *)source->data)[i]];
    }
    return rows;
}

// Fills `map` with the code in `*own` of each of `texts`.
static bool merge_texts(const StringTable **own, const StringTable *texts, uint32_t *map) {
    size_t count = 0, bytes = 0;
    for (size_t code = 0; code < texts->count; code++) {
        Text text = texts_at(texts, code);
        int64_t found = *own ? texts_find(*own, text) : NO_TEXT;
        map[code] = (uint32_t)found;
        count += found == NO_TEXT;
        bytes += found == NO_TEXT ? text.size : 0;
    }
    if (!count)
        return true;
    StringTable *merged = texts_extend(*own, count, bytes);
    for (size_t code = 0; merged && code < texts->count; code++)
        map[code] = texts_add(merged, texts_at(texts, code));
    mem_release(*own);
    *own = merged;
    return merged;
}

// Takes over `texts`, which may be NULL, in place of the column's. They hold all that its rows
// show.
static bool replace_texts(Sprites *sprites, Column column, const StringTable *texts) {
    const StringTable **own = column_texts(sprites, column), *old = *own;
    uint32_t *map = texts ? mem_alloc(old->count * sizeof *map) : NULL;
    for (size_t code = 0; map && code < old->count; code++)
        map[code] = (uint32_t)texts_find(texts, texts_at(old, code));
    Rows *before = map ? rows_of(sprites, column) : NULL;
    bool ok = before && rows_take(sprites, column, recode(before, map));
    *own = texts;
    mem_release(old);
    mem_release(before);
    mem_release(map);
    return ok;
}

bool data_sort_texts(Sprites *sprites, Column column) {
    return replace_texts(sprites, column,
                         texts_packed(*column_texts(sprites, column), NULL, true, NULL));
}

bool data_order_texts(Sprites *sprites, Column column, const StringTable *texts) {
    const StringTable **own = column_texts(sprites, column);
    if (!texts_start_with(texts, *own))
        return replace_texts(sprites, column, mem_retain(texts));
    mem_release(*own);
    *own = mem_retain(texts);
    return true;
}

// Without this, a label that changes at each step would gather texts for ever.
static bool drop_unused_texts(Sprites *sprites, Column column) {
    const StringTable *old = *column_texts(sprites, column);
    bool *used = mem_zalloc(old->count * sizeof *used);
    for (size_t row = 0; used && row < sprites->count; row++)
        used[(size_t)exact_in_row(sprites, column, row).high] = true;
    bool ok = used && replace_texts(sprites, column, texts_packed(old, used, false, NULL));
    mem_release(used);
    return ok;
}

size_t texts_room(const Sprites *sprites) {
    enum { SPARE_TEXTS = 256 };
    return MIN(2 * (sprites->count + sprites->rows_outside) + SPARE_TEXTS, MOST_TEXTS);
}

bool rows_write_texts(Sprites *sprites, Column column, Selection selection, const Rows *rows,
                      const StringTable *texts) {
    const StringTable **own = column_texts(sprites, column);
    size_t known = *own ? (*own)->count : 0;
    uint32_t *map = mem_alloc(texts->count * sizeof *map);
    Rows *recoded = map && merge_texts(own, texts, map) ? recode(rows, map) : NULL;
    bool ok = recoded && rows_write(sprites, column, selection, recoded);
    mem_release(recoded);
    mem_release(map);
    bool crowded = ok && known && (*own)->count > MAX(known, texts_room(sprites));
    return ok && (!crowded || drop_unused_texts(sprites, column));
}
