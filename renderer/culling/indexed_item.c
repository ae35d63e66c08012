#include "renderer/culling/indexed_item.h"

// Rows that were added at different times have hidden columns, which seldom matter.
static bool is_drawn_from(const AnimatedObject *now, Column column) {
    const Sprites *sprites = now->sprites;
    const RowFilter *filter = sprites->derived.row_filter;
    switch (column) {
    case COLUMN_BORN:
        return sprites_expire(sprites);
    case COLUMN_FRAMED:
    case COLUMN_PLAYED:
        return now->texture;
    case COLUMN_TURNED:
        return sprites_spin(sprites);
    case COLUMN_MOVED:
        return false;
    default:
        for (size_t i = 0; filter && i < filter->count; i++)
            if (filter->tests[i].column == (int)column)
                return true;
        return column < COLUMN_COUNT || column == sprites_value_column(sprites);
    }
}

static bool list_columns(IndexedItem *indexed) {
    const Sprites *whole = indexed->whole;
    const size_t blocks = MAX(blocks_for(whole->count), indexed->index->block_count);
    _Static_assert(COLUMN_POSITION == 0, "the positions come first");
    for (int column = 0; column < sprites_column_count(whole); column++) {
        if (!sprites_has(whole, column) || !is_drawn_from(&indexed->item->now, column))
            continue;
        if (!DYN_ARRAY_RESERVE(&indexed->columns, indexed->columns.count + 1))
            return false;
        const Chunk *chunk = sprites_chunk(whole, column, indexed->pattern.first);
        GatheredColumn *added = &indexed->columns.items[indexed->columns.count++];
        *added = (GatheredColumn){column, chunk, chunk ? chunk_row_size(chunk) : 0,
                                  (const char **)mem_zalloc(blocks * sizeof(char *))};
        if (!added->starts)
            return false;
    }
    return true;
}

// Rows of several blocks give the same bits in one span only if all these agree.
static bool follows_pattern(const IndexedItem *indexed, const Span *span) {
    bool same = true;
    for (int i = 0; i < 3; i++)
        same &= span->pivot[i] == indexed->pattern.pivot[i];
    for (size_t i = 0; same && i < indexed->columns.count; i++) {
        const GatheredColumn *own = &indexed->columns.items[i];
        const Chunk *chunk = sprites_chunk(indexed->whole, own->column, span->first);
        same = chunk && own->pattern ? chunk->type == own->pattern->type : chunk == own->pattern;
    }
    return same;
}

static void add_span(IndexedItem *indexed, const Span *span) {
    const Item *item = indexed->item;
    const size_t block = span->first / BLOCK_ROWS;
    for (size_t i = 0; i < indexed->columns.count; i++) {
        const GatheredColumn *own = &indexed->columns.items[i];
        if (own->pattern)
            own->starts[block] = (*sprites_slot(indexed->whole, own->column, block))->data;
    }
    const bool alike = indexed->rows && indexed->columns.count == 1; // only columns tell rows apart
    const Reach reach = alike ? indexed->reach : item->kind->reach(&item->now, PART_ROWS, block);
    box_join(&indexed->reach.ahead, &reach.ahead);
    indexed->reach.radius = MAX(indexed->reach.radius, reach.radius);
    indexed->reach.pixels = MAX(indexed->reach.pixels, reach.pixels);
    indexed->pattern.planes |= span->planes;
    indexed->rows += span->rows;
}

static bool is_held(const IndexedItem *indexed, const Span *span) {
    return row_index_holds(indexed->index, indexed->whole, span->first / BLOCK_ROWS);
}

bool indexed_item_init(IndexedItem *indexed, const Span *spans) {
    const Span *first = spans + indexed->first_span, *end = spans + indexed->end_span;
    const Span *pattern = first + (end - first) / 2; // the likeliest to be like most
    for (const Span *span = first; span < end && !is_held(indexed, pattern); span++)
        pattern = span;
    indexed->pattern = *pattern;
    if (!is_held(indexed, pattern) || !list_columns(indexed))
        return false;
    for (const Span *span = first; span < end; span++)
        if (is_held(indexed, span) && follows_pattern(indexed, span))
            add_span(indexed, span);
    return indexed->rows;
}

void indexed_item_finish(IndexedItem *indexed) {
    for (size_t i = 0; i < indexed->columns.count; i++)
        mem_release((void *)indexed->columns.items[i].starts);
    DYN_ARRAY_FINISH(&indexed->columns);
    DYN_ARRAY_FINISH(&indexed->kept);
    DYN_ARRAY_FINISH(&indexed->groups);
    mem_release(indexed->index);
    mem_release(indexed->subset);
}

bool subset_make_room(const IndexedItem *indexed, Sprites *subset, size_t block, size_t rows) {
    for (size_t i = 0; i < indexed->columns.count; i++) {
        const Chunk *pattern = indexed->columns.items[i].pattern;
        Chunk **slot = sprites_slot(subset, indexed->columns.items[i].column, block);
        *slot = pattern ? chunk_create((ChunkType)pattern->type, pattern->width, rows) : NULL;
        if (pattern && !*slot)
            return false;
    }
    return true;
}

// Inlined with a constant `size`, a row is a load and a store.
static inline __attribute__((always_inline)) void
copy_rows(char *to, const char *const *starts, const uint32_t *rows, size_t count, size_t size) {
    enum { AHEAD = 24 };
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count)
            __builtin_prefetch(starts[rows[i] / BLOCK_ROWS] + rows[i] % BLOCK_ROWS * size);
        if (i < AHEAD)
            continue;
        const size_t row = rows[i - AHEAD];
        memcpy(to + (i - AHEAD) * size, starts[row / BLOCK_ROWS] + row % BLOCK_ROWS * size, size);
    }
}

void subset_gather(const IndexedItem *indexed, const Sprites *subset, size_t block,
                   const uint32_t *rows, size_t count) {
    for (size_t i = 0; i < indexed->columns.count; i++) {
        const GatheredColumn *own = &indexed->columns.items[i];
        if (!own->pattern)
            continue;
        char *to = (*sprites_slot(subset, own->column, block))->data;
        if (own->row_size == 4)
            copy_rows(to, own->starts, rows, count, 4);
        else if (own->row_size == 12)
            copy_rows(to, own->starts, rows, count, 12);
        else if (own->row_size == 24)
            copy_rows(to, own->starts, rows, count, 24);
        else
            copy_rows(to, own->starts, rows, count, own->row_size);
    }
}
