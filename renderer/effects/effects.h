// The passes that need the whole picture, for a target in main memory. Their pixels depend neither
// on the number of threads nor on the instruction set.
#pragma once

#include "base/thread_pool.h"
#include "renderer/frame/plan.h"

// For thread_pool_run(), to declare a kernel's versions with.
typedef void Task(void *context, size_t index);

// Its right and bottom are just outside it.
typedef struct TargetRect {
    int left, top, right, bottom;
} TargetRect;

// At the plan's supersampled size, in rows from the top.
typedef struct Target {
    int width, height;
    uint32_t *color;  // premultiplied
    int32_t *keys;    // the layer's depth keys, KEY_CLEAR where empty
    TargetRect keyed; // every key outside it is KEY_CLEAR
    // For a density, or NULL: the peeled layers in front of it, which `color` already has.
    const uint32_t *front;
} Target;

// What density passes keep from frame to frame. Zeroed, it is empty.
typedef struct Densities {
    DYN_ARRAY(struct HeldRange) held; // the least recently drawn first
    Fields kept;                      // the numbers of the drawing's `field`, until they are read
    size_t shown;                     // density_draw() adds the sprites that it finds in view
} Densities;

// These are false when memory runs out, or the drawing is cancelled.

// PASS_SSAO: occlusion and outlines.
bool effects_apply(const Plan *plan, const Pass *pass, Target *target, ThreadPool *pool);
// PASS_LIQUID, once its spans are drawn into `balls`, which it overwrites. `distances` are the
// target's, or NULL, and `shadow_maps` are the plan's inputs.
bool liquid_draw(const Plan *plan, const Pass *pass, Target *balls, Target *target,
                 float *distances, const Image *shadow_maps, ThreadPool *pool);
// PASS_DENSITY. It reads the keys, and leaves them as they are.
bool density_draw(Densities *state, const Plan *plan, const Pass *pass, Target *target,
                  ThreadPool *pool);
// The one depth at which a PASS_DENSITY meets its layer's opaque sprites.
uint32_t density_key(const Plan *plan, const Pass *pass);
// Sets `image->fields`, at most once after each frame, whether or not that had a density pass.
bool densities_read(Densities *state, const Plan *plan, Image *image);

void densities_finish(Densities *state);
