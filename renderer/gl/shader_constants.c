#include "renderer/gl/shader_constants.h"

#include "renderer/font/text_layout.h"
#include "renderer/gl/shader_records.h"
#include "renderer/model/alpha_test_mipmaps.h"
#include "renderer/primitives/kind.h"
#include "renderer/primitives/triangle/face_shading.h"

// clang-format off
#define NAMED(name, value) {name, value, _Generic(value, float: false, double: false, default: true)},
#define IMPORT(name, ...) NAMED(#name, name)
#define WORDS_TO(name, type, member) NAMED(#name, (int)WORD(type, member))
#define WORDS_OF(name, type) NAMED(#name, (int)WORDS(type))
#define IMPORT_FEATURE(name) NAMED(#name, FEATURE_##name)
#define IMPORT_FLAG(name) IMPORT(FLAG_##name)
#define IMPORT_TWEEN(id, name) IMPORT(TWEEN_ROW_##id)
#define IMPORT_ONE(name) NAMED(#name, name)

const Constant SHADER_FEATURES[] = {FEATURE_ROWS(IMPORT_FEATURE) {0}};

const Constant SHADER_CONSTANTS[] = {
    COLUMN_TABLE(IMPORT) MOTION_TABLE(IMPORT) TWEEN_TABLE(IMPORT) FLAG_ROWS(IMPORT_FLAG)
    TWEENED_COLUMNS(IMPORT_TWEEN) LOOPS(IMPORT) SHAPES(IMPORT)
    IMPORT_ONE(TIMER_LOOP) IMPORT_ONE(TIMER_SMOOTH) IMPORT_ONE(TIMER_CALL)
    IMPORT_ONE(BLOCK_ROWS) IMPORT_ONE(GROUP_SIZE) IMPORT_ONE(KEY_CLEAR)
    IMPORT_ONE(STORAGE_NONE) IMPORT_ONE(STORAGE_SINGLE) IMPORT_ONE(STORAGE_EXACT)
    IMPORT_ONE(STORAGE_BITS) IMPORT_ONE(PHASE_NUDGE) IMPORT_ONE(COLORMAP_NAN)
    IMPORT_ONE(BLEND_OPAQUE) IMPORT_ONE(BLEND_ALPHA) IMPORT_ONE(BLEND_ADDITIVE)
    IMPORT_ONE(PI) IMPORT_ONE(CUTOUT_ALPHA)
    IMPORT_ONE(PEEL_COUNT) IMPORT_ONE(PEEL_NONE) IMPORT_ONE(PEEL_FIND) IMPORT_ONE(PEEL_FILL)
    IMPORT_ONE(PEEL_THROUGH) IMPORT_ONE(PEEL_BEHIND)
    IMPORT_ONE(DRAWN_SOLID) IMPORT_ONE(DRAWN_REST)
    IMPORT_ONE(PART_ROWS) IMPORT_ONE(PART_LINKS) IMPORT_ONE(PART_TRAIL)
    IMPORT_ONE(PART_FACES) IMPORT_ONE(PART_MESH)
    IMPORT_ONE(FACES_NEAREST) IMPORT_ONE(FACES_LINEAR) IMPORT_ONE(FACES_LOG)
    IMPORT_ONE(EXTREME_BAD) IMPORT_ONE(EXTREME_UNDER) IMPORT_ONE(EXTREME_OVER)
    IMPORT_ONE(KIND_SHIFT) IMPORT_ONE(RANK_SHIFT) IMPORT_ONE(TEXEL_CORNER) IMPORT_ONE(TEXEL_MEAN)
    WORDS_OF(LEVEL_WORDS, MipLevel) WORDS_TO(LEVEL_OFFSET, MipLevel, offset)
    WORDS_OF(INTERVAL_WORDS, Interval)
    WORDS_TO(INTERVAL_MIN, Interval, min) WORDS_TO(INTERVAL_SINGLE_MIN, Interval, single_min)
    WORDS_TO(INTERVAL_MAX, Interval, max) WORDS_TO(INTERVAL_SINGLE_MAX, Interval, single_max)
    WORDS_OF(CAPTION_WORDS, TextBlock)
    WORDS_TO(CAPTION_FIRST, TextBlock, first) WORDS_TO(CAPTION_COUNT, TextBlock, count)
    WORDS_TO(CAPTION_WIDTH, TextBlock, width) WORDS_TO(CAPTION_HEIGHT, TextBlock, height)
    WORDS_OF(PLACED_WORDS, PlacedGlyph) WORDS_TO(PLACED_X, PlacedGlyph, x) WORDS_TO(PLACED_Y, PlacedGlyph, y)
    WORDS_TO(PLACED_SLACK, PlacedGlyph, slack) WORDS_TO(PLACED_BITMAP, PlacedGlyph, glyph_bitmap)
    WORDS_OF(GLYPH_BITMAP_LEVEL_WORDS, GlyphBitmapLevel) WORDS_TO(GLYPH_BITMAP_OFFSET, GlyphBitmapLevel, offset)
    WORDS_TO(GLYPH_BITMAP_WIDTH, GlyphBitmapLevel, width) WORDS_TO(GLYPH_BITMAP_HEIGHT, GlyphBitmapLevel, height)
    WORDS_TO(GLYPH_BITMAP_X, GlyphBitmapLevel, x) WORDS_TO(GLYPH_BITMAP_Y, GlyphBitmapLevel, y)
    WORDS_TO(GLYPH_BITMAP_SCALE, GlyphBitmapLevel, scale)
    {0}};

#define WORD_TYPE(type) _Generic((type)0, float: WORD_FLOAT, int32_t: WORD_INT, default: WORD_UINT)
#define FIELD(Record, type, name, element) \
    {#name, WORD_TYPE(type), offsetof(Record, name) / sizeof(uint32_t), \
     sizeof(((Record *)0)->name) / (sizeof(uint32_t)), sizeof(type) / sizeof(uint32_t) * (element)},
#define ONE_FIELD(Record, type, name) FIELD(Record, type, name, 1)
#define VECTOR_FIELD(Record, type, name, size) FIELD(Record, type, name, size)
#define ARRAY_FIELD(Record, type, name, count, size) FIELD(Record, type, name, size)
#define FIELDS(Record, TABLE) \
    static const Field Record##_FIELDS[] = {TABLE(Record, ONE_FIELD, VECTOR_FIELD, ARRAY_FIELD) {0}};
#define LAYOUT(Record, TABLE) {#Record, sizeof(Record) / sizeof(Texel), Record##_FIELDS},

RECORDS(FIELDS)
const Layout SHADER_LAYOUTS[] = {RECORDS(LAYOUT) {0}};
// clang-format on
