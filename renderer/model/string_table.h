// A list of distinct texts. A column of texts holds codes, which are places in such a list.
#pragma once

#include "base/overflow_area.h"
#include "base/text.h"

// A reference-counted block. It never changes once it is shared.
typedef struct StringTable {
    uint64_t generation;            // no two contents share one
    const struct StringTable *base; // holds the texts before `overflow.first`, or NULL
    OverflowArea overflow;
    uint32_t count, room; // the base's included
    uint32_t slot_count;
    uint32_t words[]; // where each of its own texts ends; a hash index; then the bytes
} StringTable;

// Floats hold so many codes exactly.
enum { MOST_TEXTS = 1 << 24, NO_TEXT = -1 };

// An empty list with room for so many texts and bytes. NULL when memory runs out.
StringTable *texts_create(size_t count, size_t bytes);
// The same, but it starts with the texts of `old`, which may be NULL.
StringTable *texts_extend(const StringTable *old, size_t count, size_t bytes);
// A copy with no spare room, of those that are `wanted`, or of all if that is NULL. With `sorted`
// they are in the order of their bytes. `new_codes`, which may be NULL, gets each one's by its old.
StringTable *texts_packed(const StringTable *texts, const bool *wanted, bool sorted,
                          uint32_t *new_codes);
// The text's code. It is added if it is new, so there must be room.
uint32_t texts_add(StringTable *texts, Text text);

// The text's code, or NO_TEXT.
int64_t texts_find(const StringTable *texts, Text text);
Text texts_at(const StringTable *texts, size_t code);
// Whether each of `first`'s texts has the same code in `texts`.
bool texts_start_with(const StringTable *texts, const StringTable *first);
// The size of all the texts together.
size_t texts_bytes(const StringTable *texts);
