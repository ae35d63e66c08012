// Moves `links` and `faces` between the wire and an object.
#pragma once

#include "server/methods/handlers.h"

// The first keys of both maps are their arrays, in the order of ElementArray. `links.size_px`
// follows, as a second key for the sizes.
typedef struct ElementMap {
    int key; // in EDIT_TABLE
    const char *name, *noun;
    const Key *keys;
    int array_keys;
    size_t limit;
} ElementMap;

enum { MOST_ARRAY_KEYS = LINKS_SIZE_PX + 1 };

extern const ElementMap ELEMENT_MAPS[ELEMENT_TABLE_COUNT];

// For the args of an edit. Each array is prepared as Rows.
bool prepare_elements(const Arg *args, const Source *source, Error *error);
bool txn_set_elements(Transaction *txn, const Arg *args);
bool check_element_count(const ElementMap *map, size_t count, Error *error);

// The array that an object has for one of a map's first keys, or NULL.
const Rows *element_array(const Sprites *sprites, int map, int key);
const char *element_dtype(ChunkType type);
// As `get` returns the map, and one of its keys.
void write_elements(MsgpackWriter *writer, const Sprites *sprites, int map);
void write_elements_key(MsgpackWriter *writer, const Sprites *sprites, int map, int key);
