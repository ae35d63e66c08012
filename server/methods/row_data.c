#include "server/methods/row_data.h"

#include <inttypes.h>
#include <stdio.h>

static ExactNumber value_at(const Datum *datum, size_t row) {
    return chunk_exact(datum->chunks[row / BLOCK_ROWS], row % BLOCK_ROWS);
}

void write_datum(MsgpackWriter *writer, const Datum *datum, size_t row) {
    ExactNumber value = value_at(datum, row);
    if (datum->texts)
        write_text(writer, texts_at(datum->texts, (size_t)value.high));
    else
        write_exact(writer, value, datum->integers);
}

void write_row_data(MsgpackWriter *writer, const Sprites *sprites, size_t row) {
    write_map(writer, (size_t)sprites->data_count);
    for (int i = 0; i < sprites->data_count; i++) {
        write_text(writer, *sprites->data[i].name);
        write_datum(writer, &sprites->data[i], row);
    }
}

DatumLine row_datum_line(const Sprites *sprites, int index, size_t row) {
    const Datum *datum = &sprites->data[index];
    ExactNumber value = value_at(datum, row);
    SafeText shown;
    if (datum->texts)
        shown = text_show(texts_at(datum->texts, (size_t)value.high));
    else if (!datum->integers && value.low == 0)
        snprintf(shown.text, sizeof shown.text, "%.6g", value.high);
    else if (value.high < 0)
        snprintf(shown.text, sizeof shown.text, "%" PRId64, (int64_t)exact_bits(value));
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, exact_bits(value));
    DatumLine line;
    snprintf(line.text, sizeof line.text, "%s: %s", text_show(*datum->name).text, shown.text);
    return line;
}
