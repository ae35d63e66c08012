// An object at one scene time. This is the one definition of how things move: drawing, picking,
// queries, `get` and edits all go through it.
#pragma once

#include "base/math3d.h"
#include "renderer/model/row_tweens.h"

// Moves a phase on, so that rounding does not hold a flipbook one frame back.
#define PHASE_NUDGE 1e-4

typedef struct AnimatedObject {
    const Sprites *sprites;
    const Texture *texture;
    double time;
    double position[3], rotation[4], scale; // the transform
    double axes[3][3];                      // the object's X, Y and Z in the world, unscaled
    double color[4], angle;
    double opacity; // the style's; 1 where a column replaces it
    double depth;   // the style's third size; without one, its width
    double size[2]; // the style's width and height, with its defaults resolved
    double aspect;  // width over height, where only a height is given
    bool size_px;   // the unit of the sizes, whether the style's or the column's
} AnimatedObject;

// The unit of the size that rows have when none is given.
static inline bool default_size_is_px(const AnimatedObject *now) {
    return !now->texture && !sprites_show_mesh(now->sprites);
}

// Whether spinning has turned the rows by different angles, and the one angle if it has not.
bool sprites_turn_apart(const Sprites *sprites);
double sprites_shared_turn(const Sprites *sprites, double time);

void animated_init(AnimatedObject *now, Object object, double time);
// The blend mode with "auto" resolved. The object must have up-to-date stats.
Blend animated_blend(const AnimatedObject *now);
// The style's opacity as it is animated, whether or not a column replaces it.
double animated_style_opacity(const AnimatedObject *now);
// Whether its picture changes as the clock runs on.
bool is_animating(const AnimatedObject *now);
void animated_to_world(const AnimatedObject *now, const double point[3], double world[3]);

// Positions in object space. `velocities` may be NULL.
void animated_positions(const AnimatedObject *now, size_t row, size_t count, double (*positions)[3],
                        double (*velocities)[3]);
// The angle that spinning has added, and the whole angle.
void animated_turns(const AnimatedObject *now, size_t row, size_t count, double *turns);
void animated_angles(const AnimatedObject *now, size_t row, size_t count, double *angles);
// Widths and heights, in the object's unit and unscaled. A text's are those of all its lines.
void animated_sizes(const AnimatedObject *now, size_t row, size_t count, double (*sizes)[2]);
// The share of its lifetime that each row has left: 1 for an immortal one, 0 or less once expired.
void animated_lives(const AnimatedObject *now, size_t row, size_t count, double *lives);

// Each of these gives the column, or the style's value where there is none.
// Of unit length. A quaternion that is zero or not finite turns nothing.
void animated_orientations(const AnimatedObject *now, size_t row, size_t count,
                           double (*quaternions)[4]);
// An ellipsoid's, in the unit of animated_sizes(). Without a third, that is the first.
void animated_diameters(const AnimatedObject *now, size_t row, size_t count,
                        double (*diameters)[3]);
// From 0 to 1; NaN gives 0.
void animated_opacities(const AnimatedObject *now, size_t row, size_t count, double *opacities);
void animated_weights(const AnimatedObject *now, size_t row, size_t count, double *weights);
// A bit for each of MIRROR_X and MIRROR_Y.
enum { MIRROR_X = 1, MIRROR_Y = 2 };
void animated_mirrors(const AnimatedObject *now, size_t row, size_t count, uint8_t *mirrors);
// Those of sprites_value_column().
void animated_values(const AnimatedObject *now, size_t row, size_t count, double *values);
// Places in sprites_texts(), and the text at one. The object must have texts.
void animated_text_codes(const AnimatedObject *now, size_t row, size_t count, uint32_t *codes);
Text animated_row_text(const AnimatedObject *now, size_t row);

// The colours that the rows have of their own, by `color_by`, `value` or `color`: white where the
// style's applies. A column of opacities is not in them.
void animated_row_colors(const AnimatedObject *now, size_t row, size_t count, uint32_t *colors);
// What multiplies those: the style's colour if it applies, and the object's `opacity`.
uint32_t animated_tint(const AnimatedObject *now);
// Sets 1 for each row that passes `where`, else 0, and returns how many do. The rows may be all of
// one block. Only an object with a `derived.row_filter` has rows that fail.
size_t filter_rows(const AnimatedObject *now, size_t row, size_t count, uint8_t *passes);

// The phase that a flipbook starts from. Backwards, it enters a whole `frame` at that frame's end.
double first_phase(double frame, double fps);
// How far through the flipbook each row is, before that is rounded down and wrapped.
void animated_phases(const AnimatedObject *now, size_t row, size_t count, double *phases);
// How many steps the flipbook has, and the texture's frame at a phase.
uint32_t animated_step_count(const AnimatedObject *now);
int animated_frame(const AnimatedObject *now, double phase);
