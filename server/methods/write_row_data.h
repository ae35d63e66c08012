// One row's `data`, for a hit and for the hover tip.
#pragma once

#include "protocol/msgpack_writer.h"
#include "renderer/model/sprites.h"

// A map from each name to the row's value.
void write_row_data(MsgpackWriter *writer, const Sprites *sprites, size_t row);
void write_data_value(MsgpackWriter *writer, const DataColumn *data_column, size_t row);

typedef struct DataLine {
    char text[160];
} DataLine;

// "name: value" for one of the object's `data_count` columns, short and safe to show.
DataLine row_data_line(const Sprites *sprites, int index, size_t row);
