// One version of a sprite object, stored by column. It is reference-counted and copy-on-write: once
// shared with a frame it never changes, and an edit's copy shares the chunks that it leaves alone.
#pragma once

#include "base/keys/columns.h"
#include "base/prefetch.h"
#include "renderer/model/column_chunk.h"
#include "renderer/model/mesh.h"
#include "renderer/model/style.h"
#include "renderer/model/texture.h"

#define AS_ROW_TWEEN(id, name) TWEEN_ROW_##id,

// Those of columns come first. The style's are in the same order, from the size on.
typedef enum TweenKey {
    TWEENED_COLUMNS(AS_ROW_TWEEN) //
    TWEEN_SIZE,
    TWEEN_COLOR,
    TWEEN_OPACITY,
    TWEEN_ANGLE,
    TWEEN_POSITION,
    TWEEN_ROTATION,
    TWEEN_SCALE,
    TWEEN_COUNT,
    ROW_TWEEN_COUNT = TWEEN_SIZE,
} TweenKey;

// It starts from the key's own value. That of a column has its targets in another, not in `to`.
typedef struct Tween {
    uint64_t call; // the number of its call, among those of the object; 0 when there is no tween
    double start, duration, to[4];
    Loop loop;
    bool smooth;
    bool ended;   // its end has been reported
    bool rowless; // the object had no rows when it began, so it ends without any
} Tween;

// BLOCK_ROWS rows of every column. Where a chunk is NULL, its rows have the shared value.
typedef struct Block {
    Chunk *chunks[COLUMN_COUNT];
} Block;

// What sprites_update_stats() derives from the chunks.
typedef struct ObjectStats {
    bool valid;
    bool translucent, faint; // at rest, a colour is partly transparent; an opacity is below 1
    size_t non_finite;
    double values[2];
    bool has_values;                  // that the scale can place; otherwise their range is made up
    double widest_link;               // of those that have sizes of their own
    double tweens_until, fades_until; // when rows' tweens end; those that need blending
} ObjectStats;

enum { MOST_DATA = 64 };

// A column of `data`. It has one number a row, and a chunk for every block.
typedef struct DataColumn {
    const Text *name;
    const StringTable *texts; // what its numbers are codes into, or NULL
    Chunk **chunks;
    bool integers; // every number came as one, and a NaN is a missing one
    bool times;    // its numbers are seconds since 1970
    bool coded;    // its texts came as {codes, names}
} DataColumn;

// The positions, in object space, at the last `step` marks. A reference-counted, copy-on-write
// block. Its chunks have their stats. A row has no sample where its position is NaN, or where the
// Rows end before it.
typedef struct Trail {
    size_t count;
    const Rows *samples[]; // the newest first
} Trail;

// The flat blocks that an object points to, beside its style's and its elements. Without a `queue`,
// the rows from the oldest on are in order, as a ring that starts at `oldest`; with one, its items
// are. `texts` is what COLUMN_TEXT has codes into.
#define SPRITES_BLOCKS(X) X(const Text *, id) X(const List *, queue) X(const StringTable *, texts)
#define AS_BLOCK(type, member) type member;

// What follows from the rest, and is made anew by the edit that changes that.
typedef struct Derived {
    const RowFilter *row_filter; // of `where`, or NULL
    const List *palette; // if `color_by` names texts: a code's colour is items[code % count]
    const struct TextLayout *text_layout; // of sprites_texts(), a caption for each code
    const Mesh *mesh;                     // that `style.mesh` names, or NULL
    int colored_by;                       // the data column of `color_by`, or 0
    int look_columns; // so many of the last data columns are a viewer's, and no client's
} Derived;

typedef struct Sprites {
    SPRITES_BLOCKS(AS_BLOCK)
    uint64_t serial; // rises with each object created
    size_t count, oldest;
    Block *blocks;
    const Tween *tweens; // TWEEN_COUNT of them, or NULL
    const Trail *trail;  // or NULL
    DataColumn *data;
    int data_count;
    uint8_t widths[COLUMN_COUNT]; // numbers a row; 0 for a column that has no chunks
    bool sizes_px;                // the unit of the size column
    // A bit for each Column that only `animate` has made. New rows may leave it to the style.
    uint16_t implicit;
    ObjectStats stats;
    Derived derived;
    Transform transform;
    Style style;
    Links links;
    Faces faces;
    double shared_motion[COLUMN_MOTION_COUNT]; // shared values of the columns of MOTION_TABLE
    uint64_t calls;                            // the number of the last `animate`
    size_t rows_outside;   // in a copy of only some blocks, the rows that it lacks
    double all_live_until; // no row expires before this scene time
} Sprites;

_Static_assert(COLUMN_PUBLIC_COUNT <= 16, "`implicit` has a bit for each");

enum { SPRITES_BLOCK_COUNT = 0 SPRITES_BLOCKS(AS_ONE_MORE) };

// A texture can be replaced without touching the objects that use it, so the two go side by side.
typedef struct Object {
    const Sprites *sprites;
    const Texture *texture;
} Object;

typedef struct Range {
    double min, max;
} Range;

// These four return NULL when memory runs out.
Sprites *sprites_create(void);
Sprites *sprites_copy(const Sprites *sprites);
// A copy of at most `count` rows, whose chunks are NULL for the caller to fill with some of the
// rows. It keeps the stats, so that those keep their colours.
Sprites *sprites_copy_empty(const Sprites *sprites, size_t count);
// An empty trail, with room for so many samples.
Trail *trail_create(size_t room);
// Brings `stats` and the chunks' stats up to date. All that reads bounds needs it first.
void sprites_update_stats(Sprites *sprites);

// Retains it. It may be NULL.
void sprites_set_mesh(Sprites *sprites, const Mesh *mesh);

Object object_retain(Object object);
void object_release(Object object);

// Wherever a function takes a Column, it may be a data column: this many in all.
static inline int sprites_column_count(const Sprites *sprites) {
    return COLUMN_COUNT + sprites->data_count;
}

static inline int sprites_sent_data_count(const Sprites *sprites) {
    return sprites->data_count - sprites->derived.look_columns;
}

// NULL for a column that is not of `data`.
static inline DataColumn *sprites_data_column(const Sprites *sprites, Column column) {
    return column < COLUMN_COUNT ? NULL : &sprites->data[column - COLUMN_COUNT];
}

static inline Chunk **sprites_slot(const Sprites *sprites, Column column, size_t block) {
    return column < COLUMN_COUNT ? &sprites->blocks[block].chunks[column]
                                 : &sprites->data[column - COLUMN_COUNT].chunks[block];
}

static inline const Chunk *sprites_chunk(const Sprites *sprites, Column column, size_t row) {
    return *sprites_slot(sprites, column, row / BLOCK_ROWS);
}

// Those of a block that has a chunk of colours, from this row on.
static inline uint32_t *sprites_colors(const Sprites *sprites, Column column, size_t row) {
    return (uint32_t *)sprites_chunk(sprites, column, row)->data + row % BLOCK_ROWS;
}

static inline bool sprites_is_implicit(const Sprites *sprites, Column column) {
    return column < COLUMN_PUBLIC_COUNT && sprites->implicit >> column & 1;
}

static inline bool sprites_has(const Sprites *sprites, Column column) {
    return column >= COLUMN_COUNT || sprites->widths[column];
}

// The column that colours the rows: that of `color_by`, or else COLUMN_VALUE, which may be absent.
static inline Column sprites_value_column(const Sprites *sprites) {
    return sprites->derived.colored_by ? (Column)sprites->derived.colored_by : COLUMN_VALUE;
}

static inline bool sprites_have_values(const Sprites *sprites) {
    return sprites_has(sprites, sprites_value_column(sprites));
}

enum { TABLE_LINKS, TABLE_FACES, ELEMENT_TABLE_COUNT };

static inline Elements *sprites_elements(const Sprites *sprites, int table) {
    return (Elements *)(table == TABLE_LINKS ? &sprites->links.elements : &sprites->faces.elements);
}

// Whether pairs or triangles hold the numbers of its rows.
static inline bool sprites_have_elements(const Sprites *sprites) {
    return sprites->links.elements.corners || sprites->faces.elements.corners;
}

// Whether links or triangles have values that go through the colormap.
static inline bool sprites_have_element_values(const Sprites *sprites) {
    return (sprites->links.elements.values || sprites->faces.elements.values) &&
           sprites->style.blend != BLEND_DENSITY;
}

// Its rows are only the vertices of its faces, and no sprites.
static inline bool sprites_are_vertices(const Sprites *sprites) {
    return sprites->faces.elements.corners && !sprites->style.size_count &&
           !sprites->widths[COLUMN_SIZE] && sprites->style.blend != BLEND_DENSITY;
}

// Whether numbers of the rows are seen through the colormap, beside any that elements have.
static inline bool sprites_show_row_values(const Sprites *sprites) {
    return sprites_have_values(sprites) && !sprites->derived.palette &&
           !(sprites_are_vertices(sprites) && sprites->faces.elements.values);
}

// The texts that the rows show: the column's, or else the style's one. NULL if they show none.
static inline const StringTable *sprites_texts(const Sprites *sprites) {
    return sprites->widths[COLUMN_TEXT] ? sprites->texts : sprites->style.text;
}

static inline bool sprites_show_mesh(const Sprites *sprites) {
    return sprites->derived.mesh && !sprites_texts(sprites) &&
           sprites->style.blend != BLEND_DENSITY;
}

static inline const Tween *sprites_tween(const Sprites *sprites, TweenKey key) {
    bool exists = sprites->tweens && sprites->tweens[key].call &&
                  (key >= ROW_TWEEN_COUNT || sprites->widths[COLUMN_POSITION_TARGET + key]);
    return exists ? &sprites->tweens[key] : NULL;
}

// For a walk over many small objects, which would wait on memory for most of its time. Each of the
// next three is brought a step nearer: the object, then its first block, then that block's bounds.
PREFETCH_INLINE void sprites_prefetch(const Sprites *next, const Sprites *second,
                                      const Sprites *third) {
    prefetch((uintptr_t)third, sizeof *third);
    prefetch((uintptr_t)second->blocks, sizeof(Block));
    if (next->count)
        prefetch((uintptr_t)next->blocks->chunks[COLUMN_POSITION], sizeof(Chunk));
}

// The data column of this name, or 0.
Column sprites_find_data(const Sprites *sprites, Text name);
// AS_SENT, or how many numbers a row of the column is held as.
int column_width(Column column);
int sprites_width(const Sprites *sprites, Column column);
// The value of the rows that have no chunk; of a vector, its first number.
double sprites_shared(const Sprites *sprites, Column column);
// Reads numbers from rows of one block.
void sprites_read(const Sprites *sprites, Column column, size_t row, size_t count, double *values);
// The finite values of one part of a column in a block.
Range sprites_range(const Sprites *sprites, Column column, size_t block, int part);

// Whether the rows can move by themselves (tweens aside), spin, or expire.
bool sprites_drift(const Sprites *sprites);
bool sprites_spin(const Sprites *sprites);
bool sprites_expire(const Sprites *sprites);
// Whether it has a `range`, or numbers that give it one. A density's follows the picture instead.
bool sprites_have_range(const Sprites *sprites);
// The colormap's range as in effect. On a log scale both ends are above 0.
void sprites_value_range(const Sprites *sprites, double range[2]);

// The row that `rank` rows are older than.
uint32_t sprites_row_by_age(const Sprites *sprites, size_t rank);
// How many links there are, and the two rows of some in one chunk. A strip joins the rows in the
// order in which they were added, which is that of their numbers until a `capacity` is passed.
size_t sprites_link_count(const Sprites *sprites);
void sprites_links(const Sprites *sprites, size_t first, size_t count, uint32_t (*pairs)[2]);
// Where rows of one block were, `age` + 1 marks ago: NaN for a row that has no such sample.
void sprites_read_trail(const Sprites *sprites, size_t age, size_t row, size_t count,
                        double (*positions)[3]);
