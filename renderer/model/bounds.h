// Where an object's sprites can be. These read stats, not rows, so the object must have up-to-date
// stats.
#pragma once

#include "renderer/model/animation.h"

typedef struct Bounds {
    Box box;       // in the world; it holds the whole quads of sprites with world sizes
    double pixels; // how far quads reach beyond it on screen
} Bounds;

// A hit sphere reaches at most this many times as far as its quad.
#define HIT_SPHERE_REACH 1.42

// Whether the rows are a texture or a text, and whether they are their `shape`.
static inline bool animated_shows_picture(const AnimatedObject *now) {
    return now->texture || now->sprites->derived.text_layout;
}

static inline bool animated_shows_shape(const AnimatedObject *now) {
    return !animated_shows_picture(now) && !now->sprites->derived.mesh &&
           now->sprites->style.blend != BLEND_DENSITY;
}

// Whether spheres of its sizes are round, and centred on their rows.
static inline bool animated_is_ball(const AnimatedObject *now) {
    const Style *style = &now->sprites->style;
    const int sizes = now->sprites->widths[COLUMN_SIZE];
    return (sizes ? sizes == 1 : now->size[0] == now->size[1]) &&
           style->billboard == BILLBOARD_SCREEN && style->anchor[0] == 0.5 &&
           style->anchor[1] == 0.5;
}

// The greatest width, height and depth of a block's sprites, in the object's unit and unscaled. A
// mesh counts as the ball that holds it.
void block_size(const AnimatedObject *now, size_t block, double size[3]);
// How far a quad of this size reaches from its position, at any rotation.
double quad_reach(const Style *style, const double size[2]);
// The most that a quad of this block reaches, in the object's unit and unscaled.
double block_reach(const AnimatedObject *now, size_t block);
// The positions of a block in object space, from the object's time to `until`.
Box block_box(const AnimatedObject *now, size_t block, double until);
Box animated_box_to_world(const AnimatedObject *now, const Box *box);
