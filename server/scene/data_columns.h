// An object's named columns, and columns of texts. The terms of row_edit.h apply.
#pragma once

#include "base/error.h"
#include "server/scene/row_edit.h"

// Adds a column whose chunks are yet to be given. 0 when memory runs out.
Column data_add(Sprites *sprites, Text name);
// The columns after it are numbered anew.
void data_drop(Sprites *sprites, Column column);

// Where the texts of COLUMN_TEXT, or of a data column, are kept.
const StringTable **column_texts(const Sprites *sprites, Column column);
// Puts a column's texts in the order of their bytes.
bool data_sort_texts(Sprites *sprites, Column column);
// Puts them in the order of `texts`, which holds them all and may hold more.
bool data_order_texts(Sprites *sprites, Column column, const StringTable *texts);
// When a column's texts grow past this many, those that no row has are dropped.
size_t texts_room(const Sprites *sprites);
// Writes rows whose codes are into `texts`. The column's own texts gain any that are new.
bool rows_write_texts(Sprites *sprites, Column column, Selection selection, const Rows *rows,
                      const StringTable *texts);
