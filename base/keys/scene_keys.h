// The keys whose values the scene keeps. A row is all that a key needs: its enumerator, its member
// of a struct, validation, its default, `get`, copying and encoding follow from it.
//
//   X(enumerator, name, type, member, extent, traits, rule...)   a key that is kept in a member
//   OWN(enumerator, name, traits, rule...)                       one that is kept by code of its
//   own
//
// The words of a rule are those of protocol/schema_macros.h. Only the protocol expands them.
#pragma once

#include "base/keys/enums.h"

enum {
    PLAIN = 0,
    ANIMATED = 1, // `animate` takes it
    MAY_FAIL = 2, // setting it can be refused late or run out of memory, as for any pointer
};

// clang-format off
#define STYLE_TABLE(X, OWN) \
    OWN(STYLE_SIZE, "size", ANIMATED, NUMBERS(1, 3)) \
    OWN(STYLE_SIZE_PX, "size_px", ANIMATED, NUMBERS(1, 3)) \
    X(STYLE_COLOR, "color", double, color, [4], ANIMATED, A(COLOR), DEFAULT(1, 1, 1, 1)) \
    X(STYLE_OPACITY, "opacity", double, opacity, , ANIMATED, BETWEEN(0, 1), DEFAULT(1)) \
    X(STYLE_ROTATION, "rotation", double, rotation, , ANIMATED, A(NUMBER), DEFAULT(0)) \
    X(STYLE_SPIN, "spin", double, spin, , MAY_FAIL, A(NUMBER), DEFAULT(0)) \
    X(STYLE_ANCHOR, "anchor", double, anchor, [2], PLAIN, NUMBERS(2, 2), DEFAULT(0.5, 0.5)) \
    X(STYLE_COLORMAP, "colormap", const List *, colors, , PLAIN, NAMES(COLORMAP, COLORMAPS), \
      DEFAULT(COLORMAP_VIRIDIS)) \
    X(STYLE_RANGE, "range", double, range, [2], PLAIN, NUMBERS(2, 2)) \
    X(STYLE_SHAPE, "shape", int, shape, , PLAIN, CHOICE(SHAPES)) \
    OWN(STYLE_TEXTURE, "texture", PLAIN, A(ID)) \
    X(STYLE_FILL, "fill", int, fill, , PLAIN, CHOICE(FILLS)) \
    X(STYLE_SEQUENCE, "sequence", const List *, sequence, , PLAIN, ROWS(1, 1), WHOLE, \
      RANGE(0, LIMIT_FRAMES - 1)) \
    X(STYLE_FRAME, "frame", double, frame, , PLAIN, A(NUMBER), DEFAULT(0)) \
    X(STYLE_FPS, "fps", double, fps, , MAY_FAIL, A(NUMBER), DEFAULT(0)) \
    X(STYLE_LOOP, "loop", int, loop, , PLAIN, A(BOOL), DEFAULT(1)) \
    X(STYLE_BILLBOARD, "billboard", int, billboard, , PLAIN, CHOICE(BILLBOARDS)) \
    X(STYLE_AXIS, "axis", double, axis, [3], PLAIN, NUMBERS(2, 3), NOT_ZERO, DEFAULT(0, 1, 0)) \
    X(STYLE_BLEND, "blend", int, blend, , MAY_FAIL, CHOICE(BLENDS)) \
    X(STYLE_LAYER, "layer", int, layer, , PLAIN, INTEGER(INT32_MIN, INT32_MAX), DEFAULT(0)) \
    X(STYLE_SPACE, "space", int, space, , PLAIN, CHOICE(SPACES)) \
    X(STYLE_PICK, "pick", int, pick, , PLAIN, CHOICE(PICKINGS)) \
    X(STYLE_VISIBLE, "visible", int, visible, , PLAIN, A(BOOL), DEFAULT(1)) \
    X(STYLE_ACCELERATION, "acceleration", double, acceleration, [3], MAY_FAIL, NUMBERS(2, 3), \
      DEFAULT(0, 0, 0)) \
    X(STYLE_LIFETIME, "lifetime", double, lifetime, , PLAIN, BETWEEN(0, INFINITY), \
      DEFAULT(INFINITY)) \
    X(STYLE_FADE, "fade", int, fade, , PLAIN, A(BOOL), DEFAULT(0)) \
    X(STYLE_CAPACITY, "capacity", double, capacity, , PLAIN, INTEGER(1, INFINITY), \
      DEFAULT(INFINITY)) \
    X(STYLE_DIRECTION, "direction", double, direction, [3], PLAIN, NUMBERS(2, 3), \
      DEFAULT(0, 1, 0)) \
    X(STYLE_LENGTH, "length", double, length, , PLAIN, A(NUMBER), DEFAULT(1)) \
    X(STYLE_STRETCH, "stretch", double, stretch, , PLAIN, A(NUMBER), DEFAULT(0)) \
    X(STYLE_ORIENTATION, "orientation", double, orientation, [4], PLAIN, NUMBERS(4, 4), NOT_ZERO, \
      DEFAULT(0, 0, 0, 1)) \
    X(STYLE_MIRROR_X, "mirror_x", int, mirror_x, , PLAIN, A(FLAG), DEFAULT(0)) \
    X(STYLE_MIRROR_Y, "mirror_y", int, mirror_y, , PLAIN, A(FLAG), DEFAULT(0)) \
    X(STYLE_WEIGHT, "weight", double, weight, , PLAIN, A(NUMBER), DEFAULT(1)) \
    X(STYLE_TRAIL, "trail", int, trail, , MAY_FAIL, INTEGER(0, LIMIT_TRAIL), CAPPED, \
      DEFAULT(0)) \
    X(STYLE_TEXT, "text", const StringTable *, text, , PLAIN, TEXT(LIMIT_TEXT), CAPPED) \
    X(STYLE_CORNER, "corner", double, corner, [2], PLAIN, NUMBERS(2, 2), DEFAULT(0, 0)) \
    X(STYLE_REPEAT, "repeat", int, repeat, [3], PLAIN, NUMBERS(2, 3), WHOLE, \
      RANGE(1, LIMIT_IMAGES), CAPPED, ABSENT_Z(1), DEFAULT(1, 1, 1)) \
    X(STYLE_COLOR_BY, "color_by", const Text *, color_by, , PLAIN, A(ID)) \
    X(STYLE_NORM, "norm", int, norm, , PLAIN, CHOICE(NORMS)) \
    X(STYLE_WHERE, "where", const Where *, where, , PLAIN, NAMED(TEST_TABLE)) \
    X(STYLE_KEY, "key", const Text *, key, , PLAIN, A(ID)) \
    X(STYLE_GLOSS, "gloss", double, gloss, , PLAIN, BETWEEN(0, 1), DEFAULT(0.5)) \
    X(STYLE_MESH, "mesh", const Text *, mesh, , PLAIN, A(ID)) \
    X(STYLE_SOURCE, "source", const Text *, source, , PLAIN, TEXT(64))

#define TRANSFORM_TABLE(X, OWN) \
    X(TRANSFORM_POSITION, "position", double, position, [3], ANIMATED, NUMBERS(2, 3), \
      DEFAULT(0, 0, 0)) \
    X(TRANSFORM_ROTATION, "rotation", double, rotation, [4], ANIMATED, NUMBERS(4, 4), NOT_ZERO, \
      DEFAULT(0, 0, 0, 1)) \
    X(TRANSFORM_SCALE, "scale", double, scale, , ANIMATED, A(NUMBER), DEFAULT(1)) \
    X(TRANSFORM_DRIFT, "drift", double, drift, [3], PLAIN, NUMBERS(2, 3), DEFAULT(0, 0, 0)) \
    X(TRANSFORM_SPIN, "spin", double, spin, [3], PLAIN, NUMBERS(2, 3), DEFAULT(0, 0, 0))

// The arrays of these two come first: see ElementMap.
#define LINKS_TABLE(X, OWN) \
    OWN(LINKS_PAIRS, "pairs", PLAIN, A(PAIRS)) \
    OWN(LINKS_VALUE, "value", PLAIN, ROWS(1, 1)) \
    OWN(LINKS_SIZE, "size", PLAIN, A(PER_ROW), RANGE(0, INFINITY)) \
    OWN(LINKS_SIZE_PX, "size_px", PLAIN, A(PER_ROW), RANGE(0, INFINITY), DEFAULT(1)) \
    X(LINKS_SHAPE, "shape", int, shape, , PLAIN, NAMES(CHOICE, SHAPES), \
      AMONG(1 << SHAPE_LINE | 1 << SHAPE_ROD), DEFAULT(SHAPE_LINE)) \
    X(LINKS_PERIODIC, "periodic", int, periodic, , PLAIN, A(BOOL), DEFAULT(0)) \
    X(LINKS_COLOR, "color", double, color, [4], PLAIN, A(COLOR)) \
    X(LINKS_MAX_LENGTH, "max_length", double, max_length, , PLAIN, BETWEEN(0, INFINITY), \
      DEFAULT(INFINITY))

#define FACES_TABLE(X, OWN) \
    OWN(FACES_TRIANGLES, "triangles", PLAIN, ROWS(3, 3)) \
    OWN(FACES_VALUE, "value", PLAIN, ROWS(1, 1)) \
    X(FACES_SMOOTH, "smooth", int, smooth, , PLAIN, A(BOOL), DEFAULT(0)) \
    X(FACES_EDGES, "edges", double, edges, [4], PLAIN, A(COLOR))

#define VIEW_TABLE(X, OWN) \
    X(VIEW_BACKGROUND, "background", uint32_t, background, , PLAIN, A(COLOR), DEFAULT(0, 0, 0, 1)) \
    X(VIEW_TITLE, "title", const Text *, title, , PLAIN, TEXT(1024)) \
    X(VIEW_HUD, "hud", int, hud, , PLAIN, A(BOOL), DEFAULT(1)) \
    X(VIEW_AXES, "axes", int, axes, , PLAIN, A(BOOL), DEFAULT(0)) \
    X(VIEW_GRID, "grid", int, grid, , PLAIN, A(BOOL), DEFAULT(0)) \
    X(VIEW_BOX, "box", const Numbers *, given_box, , PLAIN, A(BOX)) \
    X(VIEW_LEGEND, "legend", const StringTable *, legend, , PLAIN, IDS(LIMIT_LEGENDS)) \
    X(VIEW_PLOT, "plot", const StringTable *, plot, , PLAIN, IDS(LIMIT_SERIES)) \
    X(VIEW_TICKS, "ticks", const Text *, ticks, , PLAIN, MAP(TICKS_TABLE)) \
    X(VIEW_TRIPOD, "tripod", int, tripod, , PLAIN, A(BOOL), DEFAULT(0)) \
    X(VIEW_SCALE_BAR, "scale_bar", const Text *, scale_bar, , PLAIN, TEXT(64)) \
    X(VIEW_OCCLUSION, "occlusion", double, occlusion, , PLAIN, BETWEEN(0, 1), DEFAULT(0)) \
    X(VIEW_OUTLINE, "outline", double, outline, , PLAIN, BETWEEN(0, 1), DEFAULT(0)) \
    X(VIEW_CLIP, "clip", const Numbers *, given_clip, , PLAIN, ROWS(4, 4), FINITE) \
    X(VIEW_CELL, "cell", const Numbers *, given_cell, , PLAIN, MAP(CELL_TABLE)) \
    X(VIEW_NAVIGATION, "navigation", int, navigation, , PLAIN, A(BOOL), DEFAULT(1)) \
    X(VIEW_SHADOWS, "shadows", double, shadows, , PLAIN, BETWEEN(0, 1), DEFAULT(0)) \
    X(VIEW_LIGHT, "light", const Numbers *, given_light, , PLAIN, NUMBERS(3, 3), NOT_ZERO)

#define AS_MEMBER(id, name, type, member, extent, ...) type member extent;
#define AS_NOTHING(...)

enum { STYLE_TABLE(AS_ID, AS_ID) STYLE_COUNT };
enum { TRANSFORM_TABLE(AS_ID, AS_ID) TRANSFORM_COUNT };
enum { LINKS_TABLE(AS_ID, AS_ID) LINKS_COUNT };
enum { FACES_TABLE(AS_ID, AS_ID) FACES_COUNT };
enum { VIEW_TABLE(AS_ID, AS_ID) VIEW_COUNT };
// clang-format on
