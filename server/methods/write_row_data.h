// One row's `data`, for a hit and for people to read.
#pragma once

#include "protocol/msgpack_writer.h"
#include "renderer/model/sprites.h"

// A map from each name to the row's value.
void write_row_data(MsgpackWriter *writer, const Sprites *sprites, size_t row);
void write_data_value(MsgpackWriter *writer, const DataColumn *data_column, size_t row);

// These have the digits that were sent. A number's text is put in `room`.
Text row_data_text(const DataColumn *data_column, size_t row, NumberText *room);
NumberText row_value_text(const Sprites *sprites, size_t row);
// `world` is where the row is seen.
NumberText row_position_text(const Sprites *sprites, size_t row, const double world[3], int axis);
