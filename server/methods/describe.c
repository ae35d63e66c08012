#include "server/methods/describe.h"

#include "server/methods/families.h"
#include "server/methods/style.h"

// Rows that spin apart have rotations of their own, though none was sent.
static bool has_column(const Sprites *sprites, Column column) {
    return sprites->widths[column] || column == COLUMN_POSITION ||
           (column == COLUMN_ROTATION && sprites_turn_apart(sprites));
}

// Whether floats hold the column's present values exactly.
static bool is_single(const Sprites *sprites, Column column) {
    if (column == COLUMN_POSITION && (sprites_drift(sprites) || sprites_tween(sprites, TWEEN_ROWS)))
        return false;
    if (column == COLUMN_ROTATION && (sprites_spin(sprites) || sprites_turn_apart(sprites) ||
                                      sprites_shared(sprites, COLUMN_TURN) != 0))
        return false;
    for (size_t i = 0; i < blocks_for(sprites->count); i++)
        if (sprites->blocks[i].chunks[column] &&
            sprites->blocks[i].chunks[column]->type == CHUNK_F8)
            return false;
    return true;
}

static void read_run(const Instant *now, Column column, Run run, bool single, char *out) {
    const Sprites *sprites = now->sprites;
    size_t count = run.count * (size_t)sprites_width(sprites, column);
    double values[RUN_ROWS * 3];
    if (column == COLUMN_COLOR) {
        memcpy(out,
               (uint32_t *)sprites_chunk(sprites, column, run.row)->data + run.row % BLOCK_ROWS,
               count * 4);
        return;
    }
    if (column == COLUMN_POSITION)
        instant_positions(now, run.row, run.count, (double(*)[3])values, NULL);
    else if (column == COLUMN_ROTATION)
        instant_angles(now, run.row, run.count, values);
    else
        sprites_read(sprites, column, run.row, run.count, values);
    if (!single)
        memcpy(out, values, count * sizeof(double));
    for (size_t i = 0; single && i < count; i++)
        ((LooseFloat *)out)[i] = (float)values[i];
}

static void write_column(Writer *result, const Instant *now, Column column) {
    const Sprites *sprites = now->sprites;
    bool single = is_single(sprites, column);
    size_t width = (size_t)sprites_width(sprites, column), row_size = width * (single ? 4 : 8);
    char *data = mem_alloc(sprites->count * row_size);
    if (!data) {
        result->failed = true;
        return;
    }
    for (Run run = {0}; selection_next(select_all(sprites), &run);)
        read_run(now, column, run, single, data + run.row * row_size);
    write_key(result, SPRITES_KEYS[key_of_column(sprites, column)].name);
    if (column == COLUMN_COLOR)
        write_typed(result, "u1", sprites->count, 4, data);
    else
        write_typed(result, single ? "f4" : "f8", sprites->count, width > 1 ? width : 0, data);
    mem_release(data);
}

void describe_object(Writer *result, const Instant *now, const Text *texture) {
    const Sprites *sprites = now->sprites;
    size_t columns = 0;
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        columns += has_column(sprites, column);
    write_map(result, 4);
    write_int(write_key(result, "count"), (int64_t)sprites->count);
    write_map(write_key(result, "sprites"), columns);
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (has_column(sprites, column))
            write_column(result, now, column);
    write_style(write_key(result, "style"), now, texture);
    write_transform(write_key(result, "transform"), now);
}
