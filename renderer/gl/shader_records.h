// What the shaders are told, and the variants that they come in. shader_constants.c gives them all
// of this.
#pragma once

#include "renderer/frame/plan.h"
#include "renderer/gl/device.h"
#include "renderer/model/value_texture.h"

#include <stdalign.h>

enum {
    GROUP_SIZE = 256,                              // threads in a compute group
    MAX_BATCH_SPANS = UINT32_MAX / BLOCK_ROWS / 2, // see sprite_id() in columns.glsl
};

// clang-format off
// What a variant can do. In a shader each is a constant bool, so what it rules out is dropped.
#define FEATURE_ROWS(X) \
    X(POINTS)      /* a vertex a sprite, not four */ \
    X(PAGES)       /* columns in several buffers */ \
    X(TABLE)       /* spans' records from the table, not from uniforms */ \
    X(ITEMS)       /* and items' too */ \
    X(COVERS)      /* the opaque blend */ \
    X(BLENDS)      /* the others */ \
    X(SOLID_KEYS)  /* SOLIDS_SORTED */ \
    X(SOLIDS)      /* SOLIDS_CROSSING */ \
    X(PEELS)       /* a pass of a peeled layer */ \
    X(DOUBLES)     /* positions that are not floats, or that move */ \
    X(MOTION) \
    X(TWEENS)      /* of columns other than the position */ \
    X(TIMERS)      /* rows whose tweens have timers of their own */ \
    X(CLOCKS)      /* angles, frames or lives that differ from row to row */ \
    X(EPOCHS)      /* and spins, or the times that they count from */ \
    X(SIZES) \
    X(RARE_COLUMNS)       /* columns of directions, orientations, opacities or mirrors */ \
    X(VALUES) \
    X(TESTS)       /* of `where` */ \
    X(CLIPS) \
    X(LINKS)       /* and trails */ \
    X(TURNS)       /* rotations, and solids that are not balls */ \
    X(TILTS) \
    X(TEXTURES) \
    X(VALUE_TEXTURES) /* of numbers */ \
    X(SHADING) \
    X(SHADOWS)     /* that are received */ \
    X(PIXEL_DEPTH)      /* a depth for each pixel */

// Of an item. Those before SIZE_PX go on to its pixels.
#define FLAG_ROWS(X) \
    X(TINY) X(ROUND) X(LIT) X(SOFT) X(TEXTURED) X(NEAREST) X(WHITE) X(TILTED) X(ARROW) \
    X(LIQUID) \
    X(SIZE_PX) X(CORNER) X(FADE) X(LOOP) X(COUNTED) X(MOVES) X(CLOCKS) \
    X(VALUES) X(LOG) X(CATEGORIES) X(OWN_COLORS) X(POINTED) X(ORIENTED) \
    X(CASTS) X(SHADOWED) X(PEELED)

#define AS_FEATURE_BIT(name) FEATURE_BIT_##name,
#define AS_FEATURE(name) FEATURE_##name = (Features)1 << FEATURE_BIT_##name,
#define AS_FLAG_BIT(name) FLAG_BIT_##name,
#define AS_FLAG(name) FLAG_##name = 1 << FLAG_BIT_##name,
enum { FEATURE_ROWS(AS_FEATURE_BIT) FEATURE_BIT_COUNT };
enum { FLAG_ROWS(AS_FLAG_BIT) };
enum { FEATURE_ROWS(AS_FEATURE) FEATURES_ALL = UINT64_MAX }; // the last makes them 64 bits wide
typedef enum Flag { FLAG_ROWS(AS_FLAG) } Flag;
// clang-format on

// The bits above the features say which kinds it draws.
#define FEATURE_OF_KIND(number) ((Features)1 << (FEATURE_BIT_COUNT + (number)))

// With these it can draw any sprite of its kinds, but for tweens, textures of numbers, shadows and
// peeling, which are slow to compile.
#define FEATURES_GENERAL                                                                           \
    ((FEATURE_OF_KIND(0) - 1) &                                                                    \
     ~(Features)(FEATURE_POINTS | FEATURE_PAGES | FEATURE_TWEENS | FEATURE_TIMERS |                \
                 FEATURE_VALUE_TEXTURES | FEATURE_SHADOWS | FEATURE_PEELS))
// Those that change no sprite's place in the sort. SHADING does: it tells a rod from a line.
#define FEATURES_OF_FRAGMENTS                                                                      \
    ((Features)(FEATURE_COVERS | FEATURE_BLENDS | FEATURE_SOLID_KEYS | FEATURE_SOLIDS |            \
                FEATURE_PEELS | FEATURE_TEXTURES | FEATURE_VALUE_TEXTURES | FEATURE_PIXEL_DEPTH))

// Which of its sprites' pixels the billboard shader draws.
typedef enum Drawn { DRAWN_ALL, DRAWN_SOLID, DRAWN_REST } Drawn;

// How a setup's flags share their word with its kind and its item's rank.
enum { KIND_SHIFT = FLAG_BIT_SIZE_PX, RANK_SHIFT = 16 };

// A source is the address of a chunk, and below that how its numbers lie: each in no word, or in
// one, two or four.
typedef enum Storage { STORAGE_NONE, STORAGE_SINGLE, STORAGE_DOUBLE, STORAGE_EXACT } Storage;
enum { STORAGE_BITS = 2 };

typedef struct Texel {
    alignas(16) uint32_t words[4];
} Texel;

// clang-format off
// A record's fields are ONE number, a VECTOR of 2 to 4, or an ARRAY of numbers or vectors. Their
// addresses count texels in the table, and words in a cache.

#define BATCH_FIELDS(R, ONE, VECTOR, ARRAY) \
    VECTOR(R, float, center, 2) ONE(R, float, focal) ONE(R, float, per_focal) \
    ONE(R, float, supersample) ONE(R, float, perspective) \
    ONE(R, int32_t, blend) ONE(R, uint32_t, rank_mask) \
    ONE(R, int32_t, first_span) ONE(R, int32_t, span_count) \
    ONE(R, uint32_t, first_sprite) ONE(R, int32_t, sprite_count) \
    ONE(R, int32_t, instance_size) ONE(R, int32_t, page_shift) \
    VECTOR(R, float, toward_light, 3) VECTOR(R, float, halfway, 3) VECTOR(R, float, pixel_scale, 4)

#define SPAN_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, uint32_t, first_sprite) /* counted through the frame */ \
    ONE(R, int32_t, count) ONE(R, int32_t, item) \
    ONE(R, int32_t, block) /* for links and trails, the first of all the object's */ \
    VECTOR(R, float, offset, 3) ONE(R, int32_t, first) /* element, in its block or else its item */ \
    VECTOR(R, float, near_pivot, 3) ONE(R, uint32_t, planes) \
    ARRAY(R, double, pivot, 3, 1)

// The value column's place has that of `color_by`.
#define BLOCK_FIELDS(R, ONE, VECTOR, ARRAY) ARRAY(R, uint32_t, sources, COLUMN_COUNT, 1)

// Where a column is absent, all rows have the field of its name. A factor that may be past a float
// is x_factor * 2^x_shift.
#define ITEM_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, uint32_t, flags) ONE(R, uint32_t, kind_number) ONE(R, uint32_t, rank) \
    ONE(R, uint32_t, tint) \
    ARRAY(R, float, matrix, 3, 3) VECTOR(R, float, size, 3) \
    VECTOR(R, float, shift, 2) /* from a quad's position to its centre, in halves */ \
    ONE(R, float, opacity) ONE(R, float, life) \
    ONE(R, float, angle) ONE(R, int32_t, step) VECTOR(R, float, mirror, 2) \
    ONE(R, float, size_factor) ONE(R, int32_t, size_shift) ONE(R, int32_t, size_count) \
    ONE(R, float, aspect) ONE(R, float, gloss) ONE(R, int32_t, shape) \
    /* Its texture. */ \
    ONE(R, int32_t, levels) ONE(R, int32_t, texels) ONE(R, int32_t, frame_texels) \
    ONE(R, int32_t, frame_count) \
    VECTOR(R, int32_t, frame_size, 2) ONE(R, int32_t, last_level) \
    ONE(R, int32_t, sequence) /* or -1 */ \
    ONE(R, int32_t, steps) ONE(R, int32_t, timing) ONE(R, int32_t, text_layout) \
    ONE(R, int32_t, colors) ONE(R, int32_t, value_scale) /* of a texture of numbers, or -1 */ \
    /* A value lies (value - ramp_start) * ramp + ramp_middle of the way through the colours. */ \
    ONE(R, double, ramp_start) ONE(R, int32_t, ramp_shift) ONE(R, float, ramp_factor) \
    ONE(R, float, ramp_middle) ONE(R, int32_t, color_count) \
    ONE(R, int32_t, extremes) /* an ExtremesRecord for doubles, then one for floats; or -1 */ \
    ONE(R, int32_t, tests) ONE(R, int32_t, test_count) \
    ONE(R, int32_t, planes) ONE(R, int32_t, part) \
    ONE(R, int32_t, facing) ONE(R, int32_t, joins) ONE(R, int32_t, triangles)

// Of an item whose rows point somewhere. Its vectors are in view space.
#define FACING_FIELDS(R, ONE, VECTOR, ARRAY) \
    VECTOR(R, float, right, 3) ONE(R, float, upright) /* -1 where y is flipped */ \
    VECTOR(R, float, up, 3) ONE(R, float, stretch) /* for each view unit of its way */ \
    VECTOR(R, float, orientation, 4) \
    VECTOR(R, float, direction, 3) /* in object space, and already multiplied by way */ \
    ARRAY(R, float, turn, 3, 3) ONE(R, float, way_factor) ONE(R, int32_t, way_shift) \
    ONE(R, float, y_scale) /* View.stretch */

// Of links or trails.
#define JOINS_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, float, width) ONE(R, float, longest) \
    ONE(R, int32_t, row_count) ONE(R, int32_t, block_texels) \
    ONE(R, int32_t, elements) ONE(R, int32_t, queue) /* each may be -1 */ \
    ONE(R, int32_t, oldest) ONE(R, int32_t, trail) \
    ONE(R, int32_t, pasts) /* a PastRecord for each block of each age */ \
    ONE(R, float, width_factor) ONE(R, int32_t, width_shift) /* for links' own sizes */ \
    ONE(R, int32_t, lattice) /* a LatticeRecord for periodic links, or -1 */ \
    ONE(R, float, y_scale) /* View.stretch */

#define LATTICE_FIELDS(R, ONE, VECTOR, ARRAY) \
    ARRAY(R, float, basis, 3, 3) ARRAY(R, float, planes, 3, 3) ONE(R, int32_t, skewed)

// The sources of one chunk of links or triangles.
#define ELEMENTS_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, uint32_t, corners) ONE(R, uint32_t, values) ONE(R, uint32_t, sizes)

// Of faces or a mesh. A face's pixels read it too, and its clipping planes follow it.
#define TRIANGLES_FIELDS(R, ONE, VECTOR, ARRAY) \
    /* As in FaceShading. */ \
    ONE(R, int32_t, face_colors) ONE(R, int32_t, plane_count) \
    ONE(R, uint32_t, edge_color) ONE(R, float, edge_reach) \
    ONE(R, int32_t, colors) ONE(R, int32_t, color_count) \
    ONE(R, float, log_factor) ONE(R, float, log_offset) \
    VECTOR(R, uint32_t, extremes, 3) ONE(R, int32_t, log_shift) \
    ONE(R, int32_t, smooth_normals) ONE(R, uint32_t, normals) /* a source, for faces */ \
    ONE(R, int32_t, corners) /* the faces' ElementsRecords, or Mesh.corners in the assets */ \
    ONE(R, int32_t, block_texels) ONE(R, int32_t, stride) ONE(R, int32_t, per_row) \
    ONE(R, float, radius) ONE(R, float, winding) ONE(R, float, sense) /* -1 if it is mirrored */

#define PAST_FIELDS(R, ONE, VECTOR, ARRAY) ONE(R, uint32_t, source) ONE(R, int32_t, rows)

#define PLANE_FIELDS(R, ONE, VECTOR, ARRAY) ARRAY(R, double, terms, 4, 1)

// Of an item whose rows move, or have tweens or clocks of their own.
#define TIMING_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, double, time) ONE(R, double, moved) \
    ARRAY(R, double, progress, ROW_TWEEN_COUNT, 1) /* of the object's tweens of columns */ \
    ARRAY(R, double, half_gain, 3, 1) /* half the acceleration */ \
    ONE(R, double, rotation) ONE(R, double, spin) ONE(R, double, turn) ONE(R, double, turned) \
    ONE(R, double, frame) ONE(R, double, fps) ONE(R, double, framed) \
    ONE(R, double, lifetime) ONE(R, double, born) \
    ONE(R, double, per_turn) ONE(R, double, per_book) /* 1 / 2 pi, and 1 / steps */

#define EXTREMES_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, double, low) ONE(R, double, high) \
    ONE(R, uint32_t, below) ONE(R, uint32_t, above) ONE(R, uint32_t, bad)

#define TEST_FIELDS(R, ONE, VECTOR, ARRAY) \
    ONE(R, int32_t, intervals) ONE(R, int32_t, count) ONE(R, int32_t, negated)

#define TEXT_LAYOUT_FIELDS(R, ONE, VECTOR, ARRAY) \
    VECTOR(R, float, ink, 4) \
    VECTOR(R, int32_t, base, 2) VECTOR(R, int32_t, own, 2) /* where captions and glyphs start */ \
    ONE(R, int32_t, first) /* the code of the first of its own */

#define RECORDS(X) \
    X(ExtremesRecord, EXTREMES_FIELDS) X(ValueScaleRecord, VALUE_SCALE_FIELDS) \
    X(BatchRecord, BATCH_FIELDS) X(SpanRecord, SPAN_FIELDS) X(BlockRecord, BLOCK_FIELDS) \
    X(ItemRecord, ITEM_FIELDS) X(TimingRecord, TIMING_FIELDS) X(TestRecord, TEST_FIELDS) \
    X(FacingRecord, FACING_FIELDS) X(JoinsRecord, JOINS_FIELDS) \
    X(ElementsRecord, ELEMENTS_FIELDS) X(LatticeRecord, LATTICE_FIELDS) \
    X(PastRecord, PAST_FIELDS) \
    X(TrianglesRecord, TRIANGLES_FIELDS) \
    X(PlaneRecord, PLANE_FIELDS) X(TextLayoutRecord, TEXT_LAYOUT_FIELDS)

#define ONE_MEMBER(R, type, name) type name;
#define VECTOR_MEMBER(R, type, name, size) type name[size];
#define ARRAY_MEMBER(R, type, name, count, size) type name[(count) * (size)];
// NOLINTBEGIN(bugprone-macro-parentheses): it declares
#define AS_STRUCT(Record, FIELDS) \
    typedef struct __attribute__((aligned(sizeof(Texel)))) Record { \
        FIELDS(Record, ONE_MEMBER, VECTOR_MEMBER, ARRAY_MEMBER) \
    } Record;
// NOLINTEND(bugprone-macro-parentheses)
RECORDS(AS_STRUCT)
// clang-format on

_Static_assert(!offsetof(SpanRecord, first_sprite), "find_sprite() reads it alone");
