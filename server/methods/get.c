#include "server/methods/get.h"

#include "server/methods/elements.h"
#include "server/methods/key_codec.h"
#include "server/methods/style.h"
#include "server/methods/write_row_data.h"

// Rows that spin apart have rotations of their own, though none was sent.
static bool has_column(const Sprites *sprites, Column column) {
    return sprites->widths[column] || column == COLUMN_POSITION ||
           (column == COLUMN_ROTATION && sprites_turn_apart(sprites));
}

// Whether floats hold the column's present values exactly.
static bool is_single(const Sprites *sprites, Column column) {
    const TweenKey key = column_tween(column);
    if (column == COLUMN_COLOR)
        return true;
    if (key < ROW_TWEEN_COUNT && (rows_tween(sprites, key) || column_has_rate(sprites, key)))
        return false;
    for (size_t i = 0; i < blocks_for(sprites->count); i++)
        if (*sprites_slot(sprites, column, i) &&
            (*sprites_slot(sprites, column, i))->type != CHUNK_F4)
            return false;
    return true;
}

static void read_run(const AnimatedObject *now, Column column, RowRun run, bool single, char *out) {
    const Sprites *sprites = now->sprites;
    size_t count = run.count * (size_t)sprites_width(sprites, column);
    double values[RUN_ROWS * MOST_WIDTH];
    if (column == COLUMN_COLOR) {
        rows_read_colors(sprites, now->time, run.row, run.count, (uint32_t *)out);
        return;
    }
    if (column == COLUMN_POSITION)
        animated_positions(now, run.row, run.count, (double(*)[3])values, NULL);
    else if (column == COLUMN_ROTATION)
        animated_angles(now, run.row, run.count, values);
    else if (column == COLUMN_SIZE || column == COLUMN_OPACITY)
        rows_read_tweened(sprites, column_tween(column), now->time, run.row, run.count, values);
    else
        sprites_read(sprites, column, run.row, run.count, values);
    if (!single)
        memcpy(out, values, count * sizeof(double));
    for (size_t i = 0; single && i < count; i++)
        ((UnalignedFloat *)out)[i] = (float)values[i];
}

// Takes over `data`, which is NULL if memory ran out.
static void write_new_typed(MsgpackWriter *result, const char *dtype, size_t rows, size_t width,
                            void *data) {
    result->failed |= !data;
    if (data)
        write_typed(result, dtype, rows, width, data);
    mem_release(data);
}

static void write_numbers_of(MsgpackWriter *result, const AnimatedObject *now, Column column) {
    const Sprites *sprites = now->sprites;
    bool single = is_single(sprites, column);
    size_t width = (size_t)sprites_width(sprites, column), row_size = width * (single ? 4 : 8);
    char *data = mem_alloc(sprites->count * row_size);
    for (RowRun run = {0}; data && selection_next(select_all(sprites), &run);)
        read_run(now, column, run, single, data + run.row * row_size);
    if (column == COLUMN_COLOR)
        write_new_typed(result, "u1", sprites->count, 4, data);
    else
        write_new_typed(result, single ? "f4" : "f8", sprites->count, width > 1 ? width : 0, data);
}

// For a column of whole numbers that `dtype` holds. A missing one is 0.
static void write_integers(MsgpackWriter *result, const Sprites *sprites, Column column,
                           const char *dtype) {
    size_t size = (size_t)(dtype[1] - '0');
    char *data = mem_alloc(sprites->count * size);
    for (size_t row = 0; data && row < sprites->count; row++) {
        ExactNumber value = exact_in_row(sprites, column, row);
        uint64_t bits = isnan(value.high) ? 0 : exact_bits(value);
        memcpy(data + row * size, &bits, size);
    }
    write_new_typed(result, dtype, sprites->count, 0, data);
}

static void write_missing(MsgpackWriter *result, const Sprites *sprites, Column column) {
    uint8_t *flags = mem_alloc(sprites->count);
    for (size_t row = 0; flags && row < sprites->count; row++)
        flags[row] = isnan(exact_in_row(sprites, column, row).high) != 0;
    write_new_typed(result, "u1", sprites->count, 0, flags);
}

static void write_coded(MsgpackWriter *result, const Sprites *sprites, Column column) {
    const StringTable *texts = sprites_data_column(sprites, column)->texts;
    write_map(result, 2);
    write_integers(write_key(result, "codes"), sprites, column, "u4");
    write_texts(write_key(result, "names"), texts, 0, texts->count);
}

// Which types hold every number of a column.
typedef struct ExactTypes {
    bool f8, i8, u8;
    bool has_nan; // which is left out of those
} ExactTypes;

static ExactTypes types_fitting(const Sprites *sprites, Column column) {
    bool integers = sprites_data_column(sprites, column)->integers;
    ExactTypes fitting = {true, integers, integers, false};
    for (size_t row = 0; row < sprites->count; row++) {
        ExactNumber value = exact_in_row(sprites, column, row);
        fitting.has_nan |= isnan(value.high) != 0;
        if (isnan(value.high))
            continue;
        fitting.f8 &= value.low == 0;
        fitting.i8 &= exact_at_most(value, exact_of_signed(INT64_MAX));
        fitting.u8 &= value.high >= 0;
    }
    return fitting;
}

static void write_data_column(MsgpackWriter *result, const AnimatedObject *now, Column column) {
    const Sprites *sprites = now->sprites;
    const DataColumn *data_column = sprites_data_column(sprites, column);
    ExactTypes fitting = data_column->texts ? (ExactTypes){0} : types_fitting(sprites, column);
    if (data_column->texts && data_column->coded) {
        write_coded(result, sprites, column);
    } else if (data_column->times) {
        write_map(result, 1);
        write_numbers_of(write_key(result, "times"), now, column);
    } else if (fitting.i8 || fitting.u8) {
        if (fitting.has_nan) {
            write_map(result, 2);
            write_missing(write_key(result, "missing"), sprites, column);
            write_key(result, "integers");
        }
        write_integers(result, sprites, column, fitting.i8 ? "i8" : "u8");
    } else if (fitting.f8 && !data_column->integers) {
        write_numbers_of(result, now, column);
    } else {
        write_array(result, sprites->count);
        for (size_t row = 0; row < sprites->count; row++)
            write_data_value(result, data_column, row);
    }
}

static void write_column(MsgpackWriter *result, const AnimatedObject *now, Column column) {
    if (column != COLUMN_TEXT) {
        write_numbers_of(result, now, column);
        return;
    }
    write_array(result, now->sprites->count);
    for (size_t row = 0; row < now->sprites->count; row++)
        write_text(result, animated_row_text(now, row));
}

static void write_implicit(MsgpackWriter *result, const Sprites *sprites) {
    write_array(result, (size_t)__builtin_popcount(sprites->implicit));
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (sprites_is_implicit(sprites, column))
            write_string(result, column_key(sprites, column));
}

void describe_object(MsgpackWriter *result, const AnimatedObject *now, const Text *texture) {
    const Sprites *sprites = now->sprites;
    size_t columns = 0;
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        columns += has_column(sprites, column);
    write_map(result, sprites->implicit ? 8 : 7);
    write_int(write_key(result, "count"), (int64_t)sprites->count);
    write_map(write_key(result, "sprites"), columns);
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (has_column(sprites, column))
            write_column(write_key(result, column_key(sprites, column)), now, column);
    if (sprites->implicit)
        write_implicit(write_key(result, "implicit"), sprites);
    write_style(write_key(result, "style"), now, texture);
    write_transform(write_key(result, "transform"), now);
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        write_elements(write_key(result, ELEMENT_MAPS[table].name), sprites, table);
    write_map(write_key(result, "data"), (size_t)sprites->data_count);
    for (int i = 0; i < sprites->data_count; i++) {
        write_text(result, *sprites->data[i].name);
        write_data_column(result, now, COLUMN_COUNT + i);
    }
}
