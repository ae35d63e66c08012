// One object as a `create` in parts. Its rows, elements, trail and each column's names are cut
// into slices, and a part has one slice of each. They are aligned so that all end in the last part.
// A slice of rows lies in one block, so each chunk keeps its precision and is sent without a copy.
#include "server/methods/encoder/encoder.h"

#include "server/methods/elements.h"
#include "server/methods/encoder/object_keys.h"
#include "server/methods/key_codec.h"
#include "server/methods/restore_history.h"

enum {
    LONG_SLICE = 8,  // a slice of the trail is so many times one of rows
    FEW_NAMES = 256, // so few can go with every block of codes
};

// Where a slice of rows begins in one of a trail's marks.
typedef struct TrailRun {
    size_t mark, row;
} TrailRun;

typedef struct Parts {
    const ObjectState *object;
    const Sprites *sprites;
    size_t rows; // in a slice
    bool in_place;
    size_t index, count;
    size_t run_count, slice_runs; // of the trail: in all, and in one slice
    TrailRun next_run;
} Parts;

typedef struct Slice {
    size_t first, count;
    bool exists;
} Slice;

// An empty list has one empty slice.
static size_t slice_count(size_t items, size_t size) {
    return items ? (items - 1) / size + 1 : 1;
}

// This part's share of so many items.
static Slice slice_of(const Parts *parts, size_t items, size_t size) {
    size_t start = parts->count - slice_count(items, size);
    if (parts->index < start)
        return (Slice){0};
    size_t first = (parts->index - start) * size;
    return (Slice){first, MIN(size, items - first), true};
}

static bool is_last(const Parts *parts) {
    return parts->index + 1 == parts->count;
}

// Up to `most` rows, from the one that is `row` in the whole column.
static void write_chunk(MsgpackWriter *writer, const Chunk *chunk, size_t row, size_t most) {
    size_t first = row % BLOCK_ROWS, count = MIN(most, chunk->rows - first);
    const char *data = (const char *)chunk->data + first * chunk_row_size(chunk);
    if (chunk->type == CHUNK_COLOR) {
        write_typed_slice(writer, "u1", count, 4, data, chunk);
    } else if (chunk->type != CHUNK_EXACT) {
        write_typed_slice(writer, element_dtype(chunk->type), count, chunk->width, data, chunk);
    } else {
        write_array(writer, count);
        for (size_t i = 0; i < count; i++)
            write_exact(writer, chunk_exact(chunk, first + i), false);
    }
}

static void write_block_of(MsgpackWriter *writer, const Sprites *sprites, Column column,
                           Slice rows) {
    const Chunk *chunk = rows.count ? sprites_chunk(sprites, column, rows.first) : NULL;
    if (chunk) {
        write_chunk(writer, chunk, rows.first, rows.count);
        return;
    }
    bool color = column == COLUMN_COLOR || column == COLUMN_COLOR_TARGET;
    bool motion = column >= COLUMN_PUBLIC_COUNT && column < COLUMN_POSITION_TARGET;
    ChunkType type = color ? CHUNK_COLOR : motion ? CHUNK_F8 : CHUNK_F4;
    Chunk *filled = chunk_create(type, sprites_width(sprites, column), rows.count);
    writer->failed |= !filled;
    if (filled) {
        chunk_fill(filled, 0, rows.count, sprites_shared(sprites, column));
        write_chunk(writer, filled, 0, rows.count);
    }
    mem_release(filled);
}

static void write_column(MsgpackWriter *writer, const Sprites *sprites, Column column,
                         const StringTable *texts, Slice rows) {
    if (!texts) {
        write_block_of(writer, sprites, column, rows);
    } else if (texts->count <= FEW_NAMES || !rows.count) {
        write_map(writer, 2);
        write_block_of(write_key(writer, "codes"), sprites, column, rows);
        write_texts(write_key(writer, "names"), texts, 0, rows.count ? texts->count : 0);
    } else {
        write_array(writer, rows.count);
        for (size_t row = rows.first; row < rows.first + rows.count; row++)
            write_text(writer, texts_at(texts, (size_t)exact_in_row(sprites, column, row).high));
    }
}

static void add_columns(OpenMap args, const Sprites *sprites, Slice rows) {
    OpenMap map = map_add_map(args, EDIT_SPRITES);
    for (int column = 0; rows.exists && column < COLUMN_PUBLIC_COUNT; column++)
        if (sprites_has(sprites, column))
            write_column(map_add_named(map, text_of(column_key(sprites, column))), sprites, column,
                         column == COLUMN_TEXT ? sprites->texts : NULL, rows);
    if (!rows.exists || !sprites->data_count)
        return;
    map = map_add_map(args, EDIT_DATA);
    for (int i = 0; i < sprites->data_count; i++)
        write_column(map_add_named(map, *sprites->data[i].name), sprites, COLUMN_COUNT + i,
                     sprites->data[i].texts, rows);
}

static void add_elements(OpenMap args, const Parts *parts, int table) {
    const Sprites *sprites = parts->sprites;
    Slice slice = slice_of(parts, elements_count(sprites_elements(sprites, table)), parts->rows);
    OpenMap map = map_add_map(args, ELEMENT_MAPS[table].key);
    for (int key = 0; slice.exists && key < MOST_ARRAY_KEYS; key++) {
        const Rows *array = element_array(sprites, table, key);
        if (array && slice.count)
            write_chunk(map_add(map, key), array->chunks[slice.first / BLOCK_ROWS], slice.first,
                        slice.count);
        else if (array)
            write_array(map_add(map, key), 0);
    }
    if (is_last(parts))
        add_element_keys(map, sprites, table);
}

// Whether a key whose rows all agree can be left out.
static bool is_implied(const Sprites *sprites, int key) {
    double shared = sprites_shared(sprites, history_column(key));
    if (history_key_follows_birth(key))
        return !sprites->widths[COLUMN_BORN] && shared == sprites_shared(sprites, COLUMN_BORN);
    return key >= HISTORY_POSITION_TARGET || (key != HISTORY_BORN && shared == 0);
}

static void add_motion_columns(OpenMap history, const Parts *parts, Slice rows) {
    const Sprites *sprites = parts->sprites;
    for (int key = 0; rows.exists && key < HISTORY_COLUMN_COUNT; key++) {
        Column column = history_column(key);
        double shared = sprites_shared(sprites, column);
        make_finite(&shared, 1);
        if (sprites_has(sprites, column))
            write_block_of(map_add(history, key), sprites, column, rows);
        else if (is_last(parts) && !is_implied(sprites, key))
            write_number(map_add(history, key), shared);
    }
    if (rows.exists && sprites->queue)
        write_typed_slice(map_add(history, HISTORY_ORDER), "u4", rows.count, 0,
                          sprites->queue->items + rows.first, sprites->queue);
}

// Moves on to a block that its mark does not share with the next newer one. NULL after the last.
static const Chunk *find_run(const Parts *parts, TrailRun *place) {
    const Sprites *sprites = parts->sprites;
    const Trail *trail = sprites->trail;
    for (; trail && place->mark < trail->count; place->mark++, place->row = 0) {
        const Rows *sample = trail->samples[place->mark];
        for (; place->row < sample->count; place->row += parts->rows) {
            size_t block = place->row / BLOCK_ROWS;
            const Chunk *newer = place->mark ? trail->samples[place->mark - 1]->chunks[block]
                                             : *sprites_slot(sprites, COLUMN_POSITION, block);
            if (sample->chunks[block] != newer)
                return sample->chunks[block];
        }
    }
    return NULL;
}

static void add_trail(OpenMap history, Parts *parts) {
    const Trail *trail = parts->sprites->trail;
    Slice runs = slice_of(parts, parts->run_count, parts->slice_runs);
    if (runs.count)
        write_array(map_add(history, HISTORY_TRAIL), runs.count);
    for (size_t i = 0; i < runs.count; i++, parts->next_run.row += parts->rows) {
        const Chunk *chunk = find_run(parts, &parts->next_run);
        OpenMap run = map_open(history.writer, history.keys[HISTORY_TRAIL].keys);
        write_int(map_add(run, TRAIL_RUN_MARK), (int64_t)parts->next_run.mark);
        write_int(map_add(run, TRAIL_RUN_OFFSET), (int64_t)parts->next_run.row);
        write_chunk(map_add(run, TRAIL_RUN_POSITION), chunk, parts->next_run.row, parts->rows);
    }
    if (!trail || !is_last(parts))
        return;
    write_array(map_add(history, HISTORY_MARKS), trail->count);
    for (size_t mark = 0; mark < trail->count; mark++)
        write_int(history.writer, (int64_t)trail->samples[mark]->count);
}

static size_t name_count(const DataColumn *data_column) {
    return data_column->texts ? data_column->texts->count : 0;
}

static int form_of(const DataColumn *data_column) {
    if (data_column->texts)
        return data_column->coded ? FORM_CODED : FORM_TEXTS;
    if (data_column->times)
        return FORM_TIMES;
    return data_column->integers ? FORM_INTEGERS : FORM_NUMBERS;
}

static void add_forms(OpenMap history, const Parts *parts) {
    OpenMap columns = map_add_map(history, HISTORY_DATA);
    for (int i = 0; i < parts->sprites->data_count; i++) {
        const DataColumn *data_column = &parts->sprites->data[i];
        Slice names = slice_of(parts, name_count(data_column), parts->rows);
        if (!names.exists)
            continue;
        OpenMap column = map_open(map_add_named(columns, *data_column->name), columns.keys);
        if (names.count)
            write_texts(map_add(column, DATA_NAMES), data_column->texts, names.first, names.count);
        if (is_last(parts))
            map_add_choice(column, DATA_FORM, form_of(data_column));
    }
}

static void add_history(OpenMap history, Parts *parts, Slice rows) {
    const Sprites *sprites = parts->sprites;
    const Transform *transform = &sprites->transform;
    add_motion_columns(history, parts, rows);
    add_trail(history, parts);
    if (sprites->data_count)
        add_forms(history, parts);
    if (!is_last(parts))
        return;
    if (parts->in_place)
        write_bool(map_add(history, HISTORY_IN_PLACE), true);
    if (sprites->oldest)
        write_int(map_add(history, HISTORY_OLDEST), (int64_t)sprites->oldest);
    if (!is_zero3(transform->drift) || !is_zero3(transform->spin))
        write_numbers(map_add(history, HISTORY_TRANSFORM_TIMES),
                      (double[]){transform->moved, transform->turned}, 2);
    add_animations(history, parts->object);
}

static bool encode_part(Parts *parts, const Text *texture, CallSink sink) {
    const Sprites *sprites = parts->sprites;
    Slice rows = slice_of(parts, sprites->count, parts->rows);
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_CREATE);
    write_text(map_add(args, EDIT_ID), *sprites->id);
    if (parts->count > 1) {
        write_array(map_add(args, EDIT_PART), 2);
        write_int(&writer, (int64_t)parts->index);
        write_int(&writer, (int64_t)parts->count);
    }
    add_columns(args, sprites, rows);
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        add_elements(args, parts, table);
    if (is_last(parts)) {
        add_style(args, sprites, texture);
        add_transform(args, sprites);
    }
    add_history(map_add_map(args, EDIT_HISTORY), parts, rows);
    return call_send(&writer, sink);
}

static Parts plan_parts(const ObjectState *object, size_t rows, bool in_place) {
    const Sprites *sprites = object->object.sprites;
    size_t run_rows = CLAMP(sprites->count, 1, rows);
    Parts parts = {object, sprites, rows, in_place,
                   .slice_runs = MIN(LONG_SLICE * rows / run_rows, LIMIT_TRAIL)};
    for (TrailRun place = {0}; find_run(&parts, &place); place.row += rows)
        parts.run_count++;
    size_t elements =
        MAX(elements_count(&sprites->links.elements), elements_count(&sprites->faces.elements));
    parts.count = slice_count(MAX(sprites->count, elements), rows);
    parts.count = MAX(parts.count, slice_count(parts.run_count, parts.slice_runs));
    for (int i = 0; i < sprites->data_count; i++)
        parts.count = MAX(parts.count, slice_count(name_count(&sprites->data[i]), rows));
    return parts;
}

// A sequence may name frames that a later texture lacks, but no call may send the two together.
static bool sequence_fits(Object object) {
    const List *sequence = object.sprites->style.sequence;
    for (size_t i = 0; sequence && object.texture && i < sequence->count; i++)
        if (sequence->items[i] >= (uint32_t)object.texture->frame_count)
            return false;
    return true;
}

static bool encode_texture_id(const ObjectState *object, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_UPDATE);
    write_text(map_add(args, EDIT_ID), *object->object.sprites->id);
    write_text(map_add(map_add_map(args, EDIT_STYLE), STYLE_TEXTURE), *object->texture_id);
    return call_send(&writer, sink);
}

bool encode_object_in_parts(const ObjectState *object, size_t part_rows, bool in_place,
                            CallSink sink) {
    bool together = sequence_fits(object->object);
    for (Parts parts = plan_parts(object, part_rows, in_place); parts.index < parts.count;
         parts.index++)
        if (!encode_part(&parts, together ? object->texture_id : NULL, sink))
            return false;
    return together || encode_texture_id(object, sink);
}

bool encode_object(const ObjectState *object, CallSink sink) {
    return encode_object_in_parts(object, BLOCK_ROWS, false, sink);
}
