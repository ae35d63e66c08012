#include "server/methods/elements.h"

#include "renderer/model/chunk_stats.h"
#include "server/methods/key_codec.h"

_Static_assert((int)LINKS_PAIRS == ELEMENT_CORNERS && (int)LINKS_VALUE == ELEMENT_VALUES &&
                   (int)LINKS_SIZE == ELEMENT_SIZES && LINKS_SIZE_PX == LINKS_SIZE + 1 &&
                   (int)FACES_TRIANGLES == ELEMENT_CORNERS && (int)FACES_VALUE == ELEMENT_VALUES,
               "see ElementMap");

const ElementMap ELEMENT_MAPS[ELEMENT_TABLE_COUNT] = {
    {EDIT_LINKS, "links", "links", LINKS_KEYS, LINKS_SIZE_PX + 1, LIMIT_LINKS},
    {EDIT_FACES, "faces", "triangles", FACES_KEYS, FACES_VALUE + 1, LIMIT_FACES},
};

bool check_element_count(const ElementMap *map, size_t count, Error *error) {
    return count <= map->limit ||
           FAIL(error, ERROR_LIMIT_EXCEEDED, "%s.%s: %zu %s, but the limit is %zu", map->name,
                map->keys[ELEMENT_CORNERS].name, count, map->noun, map->limit);
}

static bool read_corners(const ElementMap *map, const Array *array, size_t first, Chunk *chunk,
                         Error *error) {
    const size_t width = chunk->width, total = chunk->rows * width;
    uint32_t *corners = chunk->data;
    for (size_t done = 0; done < total; done += RUN_ROWS) {
        double rows[RUN_ROWS];
        size_t count = run_length(done, total);
        array_read(array, first * width + done, count, rows);
        for (size_t i = 0; i < count; i++) {
            if (!(rows[i] >= 0 && rows[i] <= UINT32_MAX && rows[i] == (double)(int64_t)rows[i]))
                return INVALID(error, "%s.%s[%zu]: %.15g is no row number", map->name,
                               map->keys[ELEMENT_CORNERS].name, first + (done + i) / width,
                               rows[i]);
            corners[done + i] = (uint32_t)rows[i];
        }
    }
    chunk_update_stats(chunk);
    return true;
}

static bool prepare_corners(const ElementMap *map, Arg *arg, const Source *source, Error *error) {
    const Array *array = &arg->array;
    if (!check_element_count(map, array->shape[0], error))
        return false;
    Rows *rows = rows_allocate(CHUNK_INDEX, (int)array->shape[1], array->shape[0]);
    if (!prepare_block(arg, rows, source, error))
        return false;
    for (size_t i = 0; i < blocks_for(rows->count); i++)
        if (!read_corners(map, array, i * BLOCK_ROWS, rows->chunks[i], error))
            return false;
    return true;
}

static bool prepare_values(Arg *arg, const Source *source, Error *error) {
    Prepared column = {0};
    bool ok = prepare_numbers(&column, &arg->array, 1, source, error);
    arg->prepared = column.rows;
    return ok;
}

bool prepare_elements(const Arg *args, const Source *source, Error *error) {
    for (const ElementMap *map = ELEMENT_MAPS; map < ELEMENT_MAPS + ELEMENT_TABLE_COUNT; map++)
        for (int key = 0; args[map->key].keys && key < map->array_keys; key++) {
            Arg *arg = (Arg *)&args[map->key].keys[key];
            bool is_array = arg_given(arg) && !arg->count;
            if (is_array && !(key == ELEMENT_CORNERS ? prepare_corners(map, arg, source, error)
                                                     : prepare_values(arg, source, error)))
                return false;
        }
    return true;
}

static bool check_corners(const ElementMap *map, const Elements *elements, size_t rows,
                          Error *error) {
    for (size_t element = 0; element < elements_count(elements); element += BLOCK_ROWS) {
        if (elements_rows(elements, element).last < rows)
            continue;
        const uint32_t *corners = elements_corners(elements, element);
        size_t i = 0;
        while (corners[i] < rows)
            i++;
        return INVALID(error, "%s.%s[%zu]: row %u is missing; the object has %zu rows", map->name,
                       map->keys[ELEMENT_CORNERS].name,
                       element + i / (size_t)elements->corners->width, corners[i], rows);
    }
    return true;
}

static bool check_arrays(const Transaction *txn, const Arg *args, int index) {
    const ElementMap *map = &ELEMENT_MAPS[index];
    const Sprites *sprites = txn->sprites;
    const Elements *elements = sprites_elements(sprites, index);
    for (int key = ELEMENT_VALUES; key < map->array_keys; key++) {
        const Rows *array = element_array(sprites, index, key);
        if (array && array->count != elements_count(elements))
            return INVALID(txn->error, "%s.%s: %zu numbers, but there are %zu %s%s", map->name,
                           map->keys[key].name, array->count, elements_count(elements), map->noun,
                           arg_sent(&args[key]) ? "" : "; send it with them, or set it to nil");
    }
    return check_corners(map, elements, sprites->count + sprites->rows_outside, txn->error);
}

static void set_array(Elements *elements, int array, const Rows *rows) {
    mem_release(elements->arrays[array]);
    elements->arrays[array] = mem_retain(rows);
}

// Without corners there are no elements to keep numbers for.
static void set_arrays(Elements *elements, const Arg *args) {
    bool dropped = args[ELEMENT_CORNERS].state == ARG_NIL;
    for (int array = 0; array < ELEMENT_ARRAY_COUNT; array++)
        if (array < ELEMENT_SIZES && arg_sent(&args[array]))
            set_array(elements, array, args[array].prepared);
        else if (dropped)
            set_array(elements, array, NULL);
}

// With an array of sizes, `size` stays at its default, for trails and for when the array goes.
static void set_width(Links *links, const Arg *args, bool in_pixels) {
    bool world = arg_given(&args[LINKS_SIZE]);
    bool cleared = arg_sent(&args[in_pixels ? LINKS_SIZE_PX : LINKS_SIZE]);
    if (!world && !arg_given(&args[LINKS_SIZE_PX]) && !cleared)
        return;
    const Arg *size = &args[world ? LINKS_SIZE : LINKS_SIZE_PX];
    set_array(&links->elements, ELEMENT_SIZES, size->prepared);
    links->size = size->prepared ? LINKS_KEYS[LINKS_SIZE_PX].fallback[0] : size->number[0];
    links->size_px = !world || size->prepared;
    links->sizes_px = !world;
}

// Numbers belong to pairs, so a strip that is given some becomes the pairs that it has.
static bool pair_strip(Sprites *sprites) {
    Sprites whole = *sprites;
    whole.count += whole.rows_outside;
    Rows *pairs = rows_allocate(CHUNK_INDEX, 2, sprites_link_count(&whole));
    for (size_t i = 0; pairs && i < blocks_for(pairs->count); i++) {
        Chunk *chunk = pairs->chunks[i];
        sprites_links(&whole, i * BLOCK_ROWS, chunk->rows, chunk->data);
        chunk_update_stats(chunk);
    }
    sprites->links.elements.corners = pairs;
    sprites->links.strip = false;
    return pairs;
}

static bool set_links(Transaction *txn, const Arg *map) {
    const Arg *args = map->keys;
    Links *links = &txn->sprites->links;
    if (!check_one_size(&args[LINKS_SIZE], &args[LINKS_SIZE_PX], "links", txn->error))
        return false;
    members_store(links, LINKS_MEMBERS, map);
    set_arrays(&links->elements, args);
    set_width(links, args, links_in_pixels(links));
    if (arg_sent(&args[LINKS_PAIRS]))
        links->strip = args[LINKS_PAIRS].count;
    if (arg_sent(&args[LINKS_COLOR]))
        links->has_color = arg_given(&args[LINKS_COLOR]);
    bool numbered = links->elements.values || links->elements.sizes;
    return (!links->strip || !numbered || pair_strip(txn->sprites)) &&
           check_arrays(txn, args, TABLE_LINKS);
}

static bool set_faces(Transaction *txn, const Arg *map) {
    const Arg *args = map->keys;
    Faces *faces = &txn->sprites->faces;
    members_store(faces, FACES_MEMBERS, map);
    set_arrays(&faces->elements, args);
    if (arg_sent(&args[FACES_EDGES]))
        faces->has_edges = arg_given(&args[FACES_EDGES]);
    return check_arrays(txn, args, TABLE_FACES);
}

bool txn_set_elements(Transaction *txn, const Arg *args) {
    return (!args[EDIT_LINKS].keys || set_links(txn, &args[EDIT_LINKS])) &&
           (!args[EDIT_FACES].keys || set_faces(txn, &args[EDIT_FACES]));
}

const Rows *element_array(const Sprites *sprites, int map, int key) {
    if (key >= ELEMENT_MAPS[map].array_keys)
        return NULL;
    if (key < ELEMENT_SIZES)
        return sprites_elements(sprites, map)->arrays[key];
    return sprites->links.sizes_px == (key == LINKS_SIZE_PX) ? sprites->links.elements.sizes : NULL;
}

const char *element_dtype(ChunkType type) {
    return type == CHUNK_INDEX ? "u4" : type == CHUNK_F4 ? "f4" : "f8";
}

static void write_whole(MsgpackWriter *writer, const Rows *rows) {
    ChunkType type = rows->width > 1 ? CHUNK_INDEX : CHUNK_F4;
    for (size_t i = 0; i < blocks_for(rows->count); i++)
        type = MAX(type, rows->chunks[i]->type);
    Chunk *whole = chunk_create(type, rows->width, rows->count);
    writer->failed |= !whole;
    for (size_t i = 0; whole && i < blocks_for(rows->count); i++)
        chunk_copy(whole, i * BLOCK_ROWS, rows->chunks[i], 0, rows->chunks[i]->rows);
    if (whole)
        write_typed_slice(writer, element_dtype(type), rows->count,
                          rows->width > 1 ? (size_t)rows->width : 0, whole->data, whole);
    mem_release(whole);
}

static void write_links_key(MsgpackWriter *writer, const Links *links, int key) {
    if (key == LINKS_PAIRS && links->strip)
        write_string(writer, "strip");
    else if (key == (links->size_px ? LINKS_SIZE_PX : LINKS_SIZE) && !links->elements.sizes)
        write_number(writer, links->size);
    else if (key == LINKS_COLOR && !links->has_color)
        write_nil(writer);
    else
        member_write(writer, links, LINKS_MEMBERS[key], &LINKS_KEYS[key]);
}

void write_elements_key(MsgpackWriter *writer, const Sprites *sprites, int map, int key) {
    const Rows *array = element_array(sprites, map, key);
    if (array)
        write_whole(writer, array);
    else if (map == TABLE_LINKS)
        write_links_key(writer, &sprites->links, key);
    else if (key == FACES_EDGES && !sprites->faces.has_edges)
        write_nil(writer);
    else
        member_write(writer, &sprites->faces, FACES_MEMBERS[key], &FACES_KEYS[key]);
}

void write_elements(MsgpackWriter *writer, const Sprites *sprites, int map) {
    const int count = map == TABLE_LINKS ? LINKS_COUNT : FACES_COUNT;
    write_map(writer, (size_t)count);
    for (int key = 0; key < count; key++)
        write_elements_key(write_key(writer, ELEMENT_MAPS[map].keys[key].name), sprites, map, key);
}
