// What all the rows of an object share. Most members come from the tables of
// base/keys/scene_keys.h.
#pragma once

#include "base/keys/scene_keys.h"
#include "renderer/model/struct_reflection.h"

typedef struct Style {
    STYLE_TABLE(AS_MEMBER, AS_NOTHING)
    double size[3];
    int size_count; // 0 for the default, 1 for a height, 2 with a width, 3 with a depth too
    int colormap;   // a named one, which `colors` replaces
    bool size_px, has_range;
} Style;

typedef struct Transform {
    TRANSFORM_TABLE(AS_MEMBER, AS_NOTHING)
    double moved, turned; // when the position and the rotation held
} Transform;

// `pairs` has two row numbers a link, and is NULL for a strip or for none. `max_length` is in
// object space. The width and `max_length` are a trail's too.
typedef struct Links {
    LINKS_TABLE(AS_MEMBER, AS_NOTHING)
    double size;
    bool strip, size_px, has_color;
} Links;

// By key.
extern const Member STYLE_MEMBERS[STYLE_COUNT], TRANSFORM_MEMBERS[TRANSFORM_COUNT],
    LINKS_MEMBERS[LINKS_COUNT];

const uint32_t *style_colormap(const Style *style, size_t *count);

static inline bool style_repeats(const Style *style) {
    return style->repeat[0] > 1 || style->repeat[1] > 1 || style->repeat[2] > 1;
}
