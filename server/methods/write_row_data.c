#include "server/methods/write_row_data.h"

#include "base/calendar.h"
#include "base/math3d.h"

#include <inttypes.h>
#include <stdio.h>

static ExactNumber value_at(const DataColumn *data_column, size_t row) {
    return chunk_exact(data_column->chunks[row / BLOCK_ROWS], row % BLOCK_ROWS);
}

// A column of other numbers has NaN itself.
static bool is_missing(const DataColumn *data_column, ExactNumber value) {
    return (data_column->integers || data_column->times) && isnan(value.high);
}

static bool is_date(const DataColumn *data_column, ExactNumber value) {
    return data_column->times && time_has_date(value.high);
}

void write_data_value(MsgpackWriter *writer, const DataColumn *data_column, size_t row) {
    ExactNumber value = value_at(data_column, row);
    if (data_column->texts)
        write_text(writer, texts_at(data_column->texts, (size_t)value.high));
    else if (is_missing(data_column, value))
        write_nil(writer);
    else if (is_date(data_column, value))
        write_string(writer, time_text(value.high, time_exact_length(value.high), 'T').text);
    else
        write_exact(writer, value, data_column->integers);
}

void write_row_data(MsgpackWriter *writer, const Sprites *sprites, size_t row) {
    write_map(writer, (size_t)sprites_sent_data_count(sprites));
    for (int i = 0; i < sprites_sent_data_count(sprites); i++) {
        write_text(writer, *sprites->data[i].name);
        write_data_value(writer, &sprites->data[i], row);
    }
}

static NumberText chunk_text(const Chunk *chunk, double number) {
    return number_text(number, chunk->type == CHUNK_F4);
}

Text row_data_text(const DataColumn *data_column, size_t row, NumberText *room) {
    const ExactNumber value = value_at(data_column, row);
    if (data_column->texts)
        return texts_at(data_column->texts, (size_t)value.high);
    if (is_missing(data_column, value))
        return text_of("");
    if (is_date(data_column, value))
        snprintf(room->text, sizeof room->text, "%s",
                 time_text(value.high, time_exact_length(value.high), ' ').text);
    else if (!data_column->integers && value.low == 0)
        *room = chunk_text(data_column->chunks[row / BLOCK_ROWS], value.high);
    else if (value.high < 0)
        snprintf(room->text, sizeof room->text, "%" PRId64, (int64_t)exact_bits(value));
    else
        snprintf(room->text, sizeof room->text, "%" PRIu64, exact_bits(value));
    return text_of(room->text);
}

NumberText row_value_text(const Sprites *sprites, size_t row) {
    double value;
    sprites_read(sprites, COLUMN_VALUE, row, 1, &value);
    const Chunk *chunk = sprites_chunk(sprites, COLUMN_VALUE, row);
    return chunk ? chunk_text(chunk, value) : number_text(value, false);
}

NumberText row_position_text(const Sprites *sprites, size_t row, const double world[3], int axis) {
    double sent[3];
    sprites_read(sprites, COLUMN_POSITION, row, 1, sent);
    const Chunk *chunk = sprites_chunk(sprites, COLUMN_POSITION, row);
    if (chunk && sent[axis] == world[axis])
        return chunk_text(chunk, world[axis]);
    // What a motion or a transform has made is no more exact than what it was made from.
    NumberText text;
    const bool single = chunk && chunk->type == CHUNK_F4 && fabs(world[axis]) <= 10 * length3(sent);
    snprintf(text.text, sizeof text.text, "%.*g", single ? 7 : 12, world[axis]);
    return text;
}
