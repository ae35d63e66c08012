// One version of a sprite object. It is a counted block; once shared with a frame it never
// changes, and an edit works on a copy that shares the chunks that it leaves alone.
#pragma once

#include "base/text.h"
#include "renderer/model/chunk.h"
#include "renderer/model/colormap.h"
#include "renderer/model/texture.h"

typedef enum Column {
    COLUMN_POSITION,
    COLUMN_SIZE,
    COLUMN_COLOR,
    COLUMN_ROTATION,
    COLUMN_SPIN,
    COLUMN_FRAME,
    COLUMN_LIFETIME,
    COLUMN_VALUE,
    COLUMN_DRIFT,
    // The server's own columns, which give each row its past.
    COLUMN_BORN,
    COLUMN_FRAMED, // when its frame was set
    COLUMN_MOVED,  // when its position held
    COLUMN_GAINED, // the speed that it had gained by then from earlier accelerations
    COLUMN_TARGET, // where a tween takes it
    COLUMN_TURNED, // when its spin began
    COLUMN_TURN,   // the angle that earlier spins had added by then
    COLUMN_COUNT,
    COLUMN_PUBLIC_COUNT = COLUMN_BORN,
} Column;

// These follow the order of the protocol's choices.
typedef enum Shape { SHAPE_DISC, SHAPE_SQUARE, SHAPE_SPHERE, SHAPE_GLOW } Shape;
typedef enum Fill { FILL_TEXTURE, FILL_WHITE, FILL_CORNER } Fill;
typedef enum Billboard { BILLBOARD_SCREEN, BILLBOARD_AXIS, BILLBOARD_NONE } Billboard;
typedef enum Blend { BLEND_AUTO, BLEND_OPAQUE, BLEND_ALPHA, BLEND_ADDITIVE } Blend;
typedef enum Space { SPACE_WORLD, SPACE_SCREEN } Space;
typedef enum Picking { PICKING_PIXELS, PICKING_QUAD, PICKING_NONE } Picking;
typedef enum Loop { LOOP_ONCE, LOOP_REPEAT, LOOP_PINGPONG } Loop;

typedef struct Style {
    double size[2];
    int size_count; // 0 for the default, 1 for a height, 2 for a width and a height
    bool size_px, has_range;
    double color[4], opacity, rotation, spin, anchor[2], range[2];
    double frame, fps, axis[3], acceleration[3], lifetime, capacity;
    int shape, fill, billboard, blend, space, pick, layer, colormap, loop, visible, fade;
    const List *colors; // the colormap, unless it is a named one
    const List *sequence;
} Style;

typedef struct Transform {
    double position[3], rotation[4], scale, drift[3], spin[3];
    double moved, turned; // when the position and the rotation held
} Transform;

typedef enum TweenKey {
    TWEEN_ROWS,
    TWEEN_SIZE,
    TWEEN_COLOR,
    TWEEN_OPACITY,
    TWEEN_ANGLE,
    TWEEN_POSITION,
    TWEEN_ROTATION,
    TWEEN_SCALE,
    TWEEN_COUNT,
} TweenKey;

// It starts from the key's own value.
typedef struct Tween {
    uint64_t call; // the same for the keys of one call; 0 when there is no tween
    double start, duration, to[4];
    Loop loop;
    bool smooth;
} Tween;

// BLOCK_ROWS rows of every column. Where a chunk is NULL, its rows have the shared value.
typedef struct Block {
    Chunk *chunks[COLUMN_COUNT];
} Block;

// What sprites_settle() derives from the chunks.
typedef struct Totals {
    bool valid, translucent;
    size_t non_finite;
    double values[2];
} Totals;

typedef struct Sprites {
    const Text *id;
    uint64_t serial; // rises with each object created
    Style style;
    Transform transform;
    const Tween *tweens; // TWEEN_COUNT of them, or NULL
    size_t count;
    // Rows from the oldest on, as a ring that starts at `oldest`. Without a queue, they are in
    // order.
    const List *queue;
    size_t oldest;
    Block *blocks;
    uint8_t widths[COLUMN_COUNT]; // numbers a row; 0 for a column that has no chunks
    bool sizes_px;                // the unit of the size column
    double past[COLUMN_COUNT - COLUMN_PUBLIC_COUNT]; // shared values of the server's columns
    Totals totals;
} Sprites;

// A texture can be replaced without touching the objects that use it, so the two go side by side.
typedef struct Object {
    const Sprites *sprites;
    const Texture *texture;
} Object;

typedef struct Range {
    double min, max;
} Range;

// These two return NULL when memory runs out.
Sprites *sprites_create(void);
Sprites *sprites_copy(const Sprites *sprites);
// Brings `totals` and the chunks' summaries up to date. All that reads bounds needs it first.
void sprites_settle(Sprites *sprites);

Object object_retain(Object object);
void object_release(Object object);

static inline size_t blocks_for(size_t rows) {
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

static inline size_t block_rows(size_t count, size_t block) {
    return count - block * BLOCK_ROWS < BLOCK_ROWS ? count - block * BLOCK_ROWS : BLOCK_ROWS;
}

static inline const Chunk *sprites_chunk(const Sprites *sprites, Column column, size_t row) {
    return sprites->blocks[row / BLOCK_ROWS].chunks[column];
}

static inline const Tween *sprites_tween(const Sprites *sprites, TweenKey key) {
    return sprites->tweens && sprites->tweens[key].call ? &sprites->tweens[key] : NULL;
}

int sprites_width(const Sprites *sprites, Column column);
// The value of the rows that have no chunk.
double sprites_shared(const Sprites *sprites, Column column);
// Reads numbers from rows of one block.
void sprites_read(const Sprites *sprites, Column column, size_t row, size_t count, double *values);
// The finite values of one part of a column in a block.
Range sprites_range(const Sprites *sprites, Column column, size_t block, int part);

// Whether the rows can move by themselves (tweens aside), spin, or expire.
bool sprites_drift(const Sprites *sprites);
bool sprites_spin(const Sprites *sprites);
bool sprites_expire(const Sprites *sprites);
// The colormap's range as in effect, and its colours.
void sprites_value_range(const Sprites *sprites, double range[2]);
const uint32_t *style_colormap(const Style *style, size_t *count);
