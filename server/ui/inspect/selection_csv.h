// A selection as CSV.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/ui/inspect/inspection.h"

// A header, and a line for each row. Texts are quoted, and one that a spreadsheet would take for a
// formula gets an apostrophe in front.
void write_csv(MsgpackWriter *bytes, const SelectedNow *selected, const atomic_bool *cancelled);
