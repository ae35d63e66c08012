// A hash index from the keys of a column to its rows. It is a cache that holds the column it was
// last given, and catches up with any other at a cost that follows their difference. So no edit
// needs to maintain it, or to undo anything in it when it fails. One thread uses it.
#pragma once

#include "base/error.h"
#include "renderer/model/sprites.h"

enum { MOST_KEYS = 1 << 30 };
#define NEW_ROW UINT32_MAX

// Integers, or codes into `texts`.
typedef struct KeyColumn {
    const Rows *rows;
    const StringTable *texts;
} KeyColumn;

// It is a text if that has data.
typedef struct RowKey {
    ExactNumber number;
    Text text;
} RowKey;

typedef struct KeyIndex KeyIndex;

RowKey key_of_row(const Chunk *chunk, const StringTable *texts, size_t row);
RowKey key_at(KeyColumn column, size_t row);

typedef struct ShownKey {
    char text[sizeof(SafeText) + 2];
} ShownKey;

// For a message.
ShownKey key_show(RowKey key);

// A reference-counted block that indexes no rows. NULL when memory runs out.
KeyIndex *key_index_create(void);
// Whether it indexes these very chunks.
bool key_index_holds(const KeyIndex *index, const DataColumn *column, size_t count);

// These two index `column`, or fail with an error about `data.NAME`, as for a key that repeats.
bool key_index_update(KeyIndex *index, KeyColumn column, Text name, Error *error);
// `*sources` is a new block that has for each row the one that had its key until now, or NEW_ROW.
// It is NULL if the keys and their order have plainly stayed the same.
bool key_index_join(KeyIndex *index, KeyColumn column, uint32_t **sources, Text name, Error *error);

// The key's row, or SIZE_MAX.
size_t key_index_find(const KeyIndex *index, RowKey key);
// The same for each of some keys.
void key_index_find_all(const KeyIndex *index, KeyColumn keys, size_t *rows);
