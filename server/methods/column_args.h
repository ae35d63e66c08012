// The columns that a call sends, in `sprites` and `data` alike, and how they go into an object.
#pragma once

#include "server/methods/handlers.h"

typedef struct SentColumn {
    const Prepared *prepared; // NULL for one that is dropped
    int key;                  // of `sprites`, or one of the two below
    Text name;
} SentColumn;

enum { OF_DATA = -1, OF_KEYS = -2 }; // the second is `keys` itself, held as a column of data

// `size` and `size_px` have become one column.
typedef struct Columns {
    size_t count;            // of rows
    uint32_t given, dropped; // a bit for each Column of `sprites`
    bool any, any_data;      // some column has rows; `data` was sent
    bool drops_data;         // all of it
    bool sizes_px;
    SentColumn *end;
    SentColumn sent[COLUMN_PUBLIC_COUNT + LIMIT_NAMES];
} Columns;

static inline bool columns_change(const Columns *columns, Column column) {
    return (columns->given | columns->dropped) >> column & 1;
}

// Each function that takes an error sets it with false, unless memory ran out.
bool columns_read(Columns *columns, const Sprites *sprites, const Arg *args, Error *error);
bool columns_check_position(const Columns *columns, Error *error);

// Replaces whole columns, which may resize the object.
bool columns_replace(Sprites *sprites, const Columns *columns, Error *error);
// For a call that brings a new key, as key_show() gives it: no column may be left out.
bool columns_check_all_sent(const Sprites *sprites, const Columns *columns, const char *key,
                            Error *error);
// Empties those that columns_replace() is about to replace, so that reordering passes over them.
void columns_discard_replaced(Sprites *sprites, const Columns *columns);

// For writing some rows: each column must exist, and be of the same kind.
bool columns_check_fit(const Sprites *sprites, const Columns *columns, Error *error);
// For adding rows: an empty object takes the columns that it is given, and any other must get the
// ones that it has.
bool columns_match(Sprites *sprites, const Columns *columns, Error *error);
// For columns of `sprites` that hold no texts. After it, the same columns_write() cannot fail.
bool columns_reserve(Sprites *sprites, const Columns *columns, Selection selection);
// Whether writing them may go on to rewrite a whole column of texts.
bool columns_may_crowd_texts(const Sprites *sprites, const Columns *columns);
bool columns_write(Sprites *sprites, const Columns *columns, Selection selection);

// Gives each column that was sent all the rows that `holder` has of it, as if they had come at
// once.
bool columns_take_all(const Columns *columns, Sprites *holder, Arena *arena, Error *error);
