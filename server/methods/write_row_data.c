#include "server/methods/write_row_data.h"

#include "base/calendar.h"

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
    write_map(writer, (size_t)sprites->data_count);
    for (int i = 0; i < sprites->data_count; i++) {
        write_text(writer, *sprites->data[i].name);
        write_data_value(writer, &sprites->data[i], row);
    }
}

DataLine row_data_line(const Sprites *sprites, int index, size_t row) {
    const DataColumn *data_column = &sprites->data[index];
    ExactNumber value = value_at(data_column, row);
    SafeText shown;
    if (data_column->texts)
        shown = text_show(texts_at(data_column->texts, (size_t)value.high));
    else if (is_missing(data_column, value))
        shown = text_show(text_of(""));
    else if (is_date(data_column, value))
        shown = text_show(text_of(time_text(value.high, time_exact_length(value.high), ' ').text));
    else if (!data_column->integers && value.low == 0)
        snprintf(shown.text, sizeof shown.text, "%.6g", value.high);
    else if (value.high < 0)
        snprintf(shown.text, sizeof shown.text, "%" PRId64, (int64_t)exact_bits(value));
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, exact_bits(value));
    DataLine line;
    snprintf(line.text, sizeof line.text, "%s: %s", text_show(*data_column->name).text, shown.text);
    return line;
}
