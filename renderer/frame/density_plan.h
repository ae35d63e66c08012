// The densities of a layer that are coloured alike add to one field, so that a quantity looks the
// same however it is split among objects, as by MPI ranks.
#pragma once

#include "renderer/frame/plan.h"

static inline bool density_is_mean(const Sprites *sprites) {
    return sprites_have_values(sprites) && !sprites->derived.palette;
}

// Gives each field a pass, from the layer's pending spans. False when memory runs out.
bool plan_densities(Plan *plan, const Layer *layer);

// Steps through a density pass an object at a time, from a `part` that is zeroed.
bool pass_next_object(const Plan *plan, const Pass *pass, Pass *part);
// The part of a density pass whose field the drawing asks for. False if there is none.
bool pass_wanted_object(const Plan *plan, const Pass *pass, Pass *part);

// The same, but only if the pass has other objects too.
static inline bool pass_wanted_apart(const Plan *plan, const Pass *pass, Pass *part) {
    return pass_wanted_object(plan, pass, part) &&
           part->end_span - part->first_span < pass->end_span - pass->first_span;
}
