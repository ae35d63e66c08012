// What all the rows of an object share. Most members come from the tables of
// base/keys/scene_keys.h.
#pragma once

#include "base/keys/scene_keys.h"
#include "renderer/model/elements.h"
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

// A strip has no `elements`. `max_length` is in object space. It and `size` are a trail's too.
typedef struct Links {
    Elements elements;
    LINKS_TABLE(AS_MEMBER, AS_NOTHING)
    double size;
    bool size_px, sizes_px; // the units of `size`, and of the elements' own sizes
    bool strip, has_color;
} Links;

typedef struct Faces {
    Elements elements;
    FACES_TABLE(AS_MEMBER, AS_NOTHING)
    bool has_edges;
} Faces;

static inline bool links_in_pixels(const Links *links) {
    return links->elements.sizes ? links->sizes_px : links->size_px;
}

// By key.
extern const Member STYLE_MEMBERS[STYLE_COUNT], TRANSFORM_MEMBERS[TRANSFORM_COUNT],
    LINKS_MEMBERS[LINKS_COUNT], FACES_MEMBERS[FACES_COUNT];

const uint32_t *style_colormap(const Style *style, size_t *count);

static inline bool style_repeats(const Style *style) {
    return style->repeat[0] > 1 || style->repeat[1] > 1 || style->repeat[2] > 1;
}
