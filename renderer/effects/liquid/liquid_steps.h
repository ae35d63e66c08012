// The steps that make a liquid's surface, for both back ends. See liquid_formula.h.
#pragma once

#include "renderer/effects/liquid/liquid_formula.h"
#include "renderer/frame/plan.h"

enum { MOST_LIQUID_LEVELS = 32 }; // of strides, each sqrt(2) times the last

typedef struct LiquidStep {
    bool smooths; // or else it closes gaps
    float stride;
    int later_reach; // how far from a pixel the later steps and its normal read
    // Taps lie at plus and minus each (x, y), which are whole. Shaders read these as vec4.
    float pairs[RING_PAIRS][4];
} LiquidStep;

typedef struct LiquidSteps {
    LiquidStep items[2 * MOST_LIQUID_LEVELS];
    int count;
} LiquidSteps;

// Leaves out those that are too long for any ball of the pass, and so would change nothing.
void liquid_steps_init(LiquidSteps *steps, const Plan *plan, const Pass *pass);
// A copy of the plan, with the size of the target that the pass's balls are drawn into.
Plan liquid_guarded_plan(const Plan *plan);
