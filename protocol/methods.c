#include "protocol/methods.h"

#include "protocol/limits.h"

#include <math.h>

// clang-format off
#define NAMED(text, kind) .name = (text), .type = (kind)
#define VECTOR_OF(text, count) NAMED(text, KEY_VECTOR), .least = (count), .most = (count)
#define ROWS(text, from, to) NAMED(text, KEY_ROWS), .least = (from), .most = (to)
#define CHOICE(text, ...) NAMED(text, KEY_CHOICE), .choices = NAMES(__VA_ARGS__), DEFAULT(0)
#define MAP(text, table) NAMED(text, KEY_MAP), .keys = (table)
#define INTEGER(text, from, to) NAMED(text, KEY_NUMBER), .whole = true, RANGE(from, to)
#define NAMES(...) (const char *const[]){__VA_ARGS__, NULL}
#define KEYS(...) (const Key[]){__VA_ARGS__, {0}}
#define RANGE(from, to) .low = (from), .high = (to)
#define DEFAULT(...) .fallback = {__VA_ARGS__}, \
                     .fallback_count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)
#define REQUIRED .required = true
#define NONE {.name = ""}

#define ID {NAMED("id", KEY_ID), REQUIRED}
#define POSITIONS {ROWS("position", 2, 3)}
#define INDICES {ROWS("indices", 1, 1), .whole = true, RANGE(0, INFINITY)}
#define FRAME_SIZE {VECTOR_OF("size", 2), .whole = true, RANGE(1, LIMIT_SIDE), .capped = true}
#define HIT_LIMIT {INTEGER("limit", 0, INFINITY), DEFAULT(LIMIT_HITS)}

// The renderer's enums list their choices in these orders. The first choice is the default.

const Key SPRITES_KEYS[] = {
    POSITIONS,
    {ROWS("size", 1, 2)},
    {ROWS("size_px", 1, 2)},
    {NAMED("color", KEY_COLORS)},
    {ROWS("rotation", 1, 1)},
    {ROWS("spin", 1, 1)},
    {ROWS("frame", 1, 1)},
    {ROWS("lifetime", 1, 1)},
    {ROWS("value", 1, 1)},
    {ROWS("drift", 2, 3)},
    {0},
};

#define ANIMATED_STYLE \
    {NAMED("size", KEY_VECTOR), .least = 1, .most = 2}, \
    {NAMED("size_px", KEY_VECTOR), .least = 1, .most = 2}, \
    {NAMED("color", KEY_COLOR), DEFAULT(1, 1, 1, 1)}, \
    {NAMED("opacity", KEY_NUMBER), RANGE(0, 1), DEFAULT(1)}, \
    {NAMED("rotation", KEY_NUMBER), DEFAULT(0)}

const Key STYLE_KEYS[] = {
    ANIMATED_STYLE,
    {NAMED("spin", KEY_NUMBER), DEFAULT(0)},
    {VECTOR_OF("anchor", 2), DEFAULT(0.5, 0.5)},
    {NAMED("colormap", KEY_COLORMAP), DEFAULT(0),
     .choices = NAMES("viridis", "plasma", "inferno", "magma", "turbo", "coolwarm", "gray")},
    {VECTOR_OF("range", 2)},
    {CHOICE("shape", "disc", "square", "sphere", "glow")},
    {NAMED("texture", KEY_ID)},
    {CHOICE("fill", "texture", "white", "corner")},
    {ROWS("sequence", 1, 1), .whole = true, RANGE(0, LIMIT_FRAMES - 1)},
    {NAMED("frame", KEY_NUMBER), DEFAULT(0)},
    {NAMED("fps", KEY_NUMBER), DEFAULT(0)},
    {NAMED("loop", KEY_BOOL), DEFAULT(1)},
    {CHOICE("billboard", "screen", "axis", "none")},
    {VECTOR_OF("axis", 3), DEFAULT(0, 1, 0)},
    {CHOICE("blend", "auto", "opaque", "alpha", "additive")},
    {INTEGER("layer", INT32_MIN, INT32_MAX), DEFAULT(0)},
    {CHOICE("space", "world", "screen")},
    {CHOICE("pick", "pixels", "quad", "none")},
    {NAMED("visible", KEY_BOOL), DEFAULT(1)},
    {VECTOR_OF("acceleration", 3), DEFAULT(0, 0, 0)},
    {NAMED("lifetime", KEY_NUMBER), RANGE(0, INFINITY), DEFAULT(INFINITY)},
    {NAMED("fade", KEY_BOOL), DEFAULT(0)},
    {INTEGER("capacity", 1, INFINITY), DEFAULT(INFINITY)},
    {0},
};

#define ANIMATED_TRANSFORM \
    {VECTOR_OF("position", 3), DEFAULT(0, 0, 0)}, \
    {VECTOR_OF("rotation", 4), DEFAULT(0, 0, 0, 1)}, \
    {NAMED("scale", KEY_NUMBER), DEFAULT(1)}

const Key TRANSFORM_KEYS[] = {
    ANIMATED_TRANSFORM,
    {VECTOR_OF("drift", 3), DEFAULT(0, 0, 0)},
    {VECTOR_OF("spin", 3), DEFAULT(0, 0, 0)},
    {0},
};

const char *const EVENT_NAMES[] = {
    "click", "hover", "key", "camera", "animation_end", "error", "changed", NULL,
};

const Method METHODS[METHOD_COUNT] = {
    {"create", KEYS(
        ID,
        {MAP("sprites", SPRITES_KEYS), REQUIRED},
        {MAP("style", STYLE_KEYS)},
        {MAP("transform", TRANSFORM_KEYS)})},
    {"update", KEYS(
        ID,
        {MAP("sprites", SPRITES_KEYS)},
        {MAP("style", STYLE_KEYS)},
        {MAP("transform", TRANSFORM_KEYS)},
        {INTEGER("offset", 0, INFINITY)},
        INDICES)},
    {"append", KEYS(ID, {MAP("sprites", SPRITES_KEYS), REQUIRED})},
    {"animate", KEYS(
        ID,
        {MAP("sprites", (KEYS(POSITIONS)))},
        {MAP("style", (KEYS(ANIMATED_STYLE)))},
        {MAP("transform", (KEYS(ANIMATED_TRANSFORM)))},
        NONE,
        NONE,
        {NAMED("duration", KEY_NUMBER), RANGE(0, INFINITY), REQUIRED},
        {CHOICE("loop", "once", "repeat", "pingpong")},
        {CHOICE("easing", "linear", "smooth")})},
    {"remove", KEYS(
        {NAMED("id", KEY_ID)},
        INDICES,
        {NAMED("prefix", KEY_TEXT), .most = LIMIT_ID},
        {NAMED("texture", KEY_ID)})},
    {"clear", KEYS(NONE)},
    {"texture", KEYS(
        ID,
        {NAMED("image", KEY_BYTES)},
        {NAMED("pixels", KEY_PIXELS)},
        {INTEGER("columns", 1, LIMIT_SIDE), .capped = true, DEFAULT(1)},
        {INTEGER("rows", 1, LIMIT_SIDE), .capped = true, DEFAULT(1)},
        {INTEGER("count", 1, LIMIT_FRAMES), .capped = true},
        {CHOICE("filter", "linear", "nearest")})},
    {"camera", KEYS(
        {VECTOR_OF("position", 3), DEFAULT(0, 0, 10)},
        {VECTOR_OF("target", 3), DEFAULT(0, 0, 0)},
        {VECTOR_OF("up", 3), DEFAULT(0, 1, 0)},
        {NAMED("fov", KEY_NUMBER), .positive = true, DEFAULT(45)},
        {CHOICE("projection", "perspective", "orthographic")},
        {NAMED("height", KEY_NUMBER), .positive = true, DEFAULT(10)},
        {NAMED("flip_y", KEY_BOOL), DEFAULT(0)},
        {VECTOR_OF("rect", 4)},
        {NAMED("fit", KEY_BOOL)})},
    {"view", KEYS(
        {NAMED("background", KEY_COLOR), DEFAULT(0, 0, 0, 1)},
        {NAMED("title", KEY_TEXT), .most = 1024},
        {NAMED("hud", KEY_BOOL), DEFAULT(1)},
        {NAMED("axes", KEY_BOOL), DEFAULT(0)},
        {NAMED("grid", KEY_BOOL), DEFAULT(0)},
        {NAMED("box", KEY_BOX)},
        {NAMED("legend", KEY_ID)})},
    {"clock", KEYS(
        {NAMED("time", KEY_NUMBER), DEFAULT(0)},
        {NAMED("rate", KEY_NUMBER), DEFAULT(1)})},
    {"step", KEYS({NAMED("label", KEY_TEXT), .most = 1024})},
    {"batch", KEYS({NAMED("calls", KEY_LIST), REQUIRED})},
    {"hello", KEYS({NAMED("token", KEY_BYTES)}, {NAMED("name", KEY_TEXT), .most = 1024})},
    {"sync", KEYS({NAMED("frame", KEY_BOOL)})},
    {"screenshot", KEYS(
        FRAME_SIZE,
        {CHOICE("format", "png", "jpeg", "rgba")},
        {INTEGER("supersample", 1, 4), DEFAULT(1)},
        {NAMED("overlay", KEY_BOOL)},
        {NAMED("depth", KEY_BOOL)},
        {INTEGER("quality", 1, 100), DEFAULT(85)})},
    {"pick", KEYS(
        {NAMED("x", KEY_NUMBER), REQUIRED},
        {NAMED("y", KEY_NUMBER), REQUIRED},
        FRAME_SIZE)},
    {"query", KEYS(
        {MAP("sphere", (KEYS({VECTOR_OF("center", 3), REQUIRED},
                             {NAMED("radius", KEY_NUMBER), RANGE(0, INFINITY), REQUIRED})))},
        {NAMED("box", KEY_BOX)},
        {MAP("ray", (KEYS({VECTOR_OF("origin", 3), REQUIRED},
                          {VECTOR_OF("direction", 3), REQUIRED})))},
        {VECTOR_OF("rect", 4)},
        {NAMED("id", KEY_ID)},
        HIT_LIMIT)},
    {"collide", KEYS(
        {NAMED("a", KEY_ID), REQUIRED},
        {NAMED("b", KEY_ID)},
        {CHOICE("shape", "sphere", "rect")},
        {NAMED("flip_y", KEY_BOOL), DEFAULT(1)},
        HIT_LIMIT)},
    {"get", KEYS(ID)},
    {"list", KEYS({NAMED("prefix", KEY_TEXT), .most = LIMIT_ID}, {NAMED("details", KEY_BOOL)})},
    {"stats", KEYS(NONE)},
    {"subscribe", KEYS({NAMED("events", KEY_CHOICES), .choices = EVENT_NAMES, REQUIRED})},
    {"input", KEYS(
        {CHOICE("type", "move", "down", "up", "wheel", "key"), REQUIRED},
        {NAMED("x", KEY_NUMBER), RANGE(-1e6, 1e6)},
        {NAMED("y", KEY_NUMBER), RANGE(-1e6, 1e6)},
        {CHOICE("button", "left", "middle", "right")},
        {NAMED("delta", KEY_NUMBER)},
        {NAMED("key", KEY_TEXT), .most = 31},
        {NAMED("modifiers", KEY_CHOICES), .choices = NAMES("shift", "ctrl", "alt", "super")},
        FRAME_SIZE)},
    {"playback", KEYS(
        {NAMED("time", KEY_NUMBER)},
        {INTEGER("step", 0, 0)},
        {NAMED("rate", KEY_NUMBER), DEFAULT(1)})},
};
// clang-format on
