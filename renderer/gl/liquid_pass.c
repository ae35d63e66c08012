// A liquid's surface: its balls, the filters' steps, and then its light.
#include "renderer/effects/liquid/liquid_steps.h"
#include "renderer/gl/passes.h"
#include "renderer/gl/programs.h"

static bool reserve(LiquidTextures *textures, GlDevice *device, int width, int height) {
    return gl_texture_reserve(device, &textures->balls.color, GL_RGBA8, width, height) &&
           gl_texture_reserve(device, &textures->balls.depth, GL_DEPTH_COMPONENT32F, width,
                              height) &&
           gl_texture_reserve(device, &textures->samples[0], GL_RG32UI, width, height) &&
           gl_texture_reserve(device, &textures->samples[1], GL_RG32UI, width, height);
}

// `newest` is a batch of the pass's last span, which gives the stages their view and light.
static bool use_stage(Batcher *batcher, const Batch *newest, const char *stage) {
    const bool shadowed = batch_item(newest)->light.stage == LIGHT_DEFERRED;
    return resources_use(&batcher->resources, batcher->device, "fullscreen.vert", stage, newest,
                         shadowed ? FEATURE_SHADOWS : 0);
}

static bool draw_balls(LiquidTextures *textures, Batcher *batcher, const Batch *newest,
                       const Pass *opaque) {
    textures->balls.layer = NULL; // so that its depths are cleared
    target_begin_pass(&textures->balls, opaque);
    if (!raster_pass(batcher, newest->plan, opaque) ||
        !use_stage(batcher, newest, "liquid_load.frag"))
        return false;
    bind_framebuffer(&textures->samples[0], NULL);
    program_texture(batcher->device, "keys", &textures->balls.depth);
    program_texture(batcher->device, "colors", &textures->balls.color);
    draw_fullscreen();
    return true;
}

static bool filter(LiquidTextures *textures, Batcher *batcher, const Batch *newest,
                   const LiquidSteps *steps) {
    GlDevice *device = batcher->device;
    for (int i = 0; i < steps->count; i++) {
        const LiquidStep *step = &steps->items[i];
        if (!use_stage(batcher, newest, "liquid_filter.frag"))
            return false;
        bind_framebuffer(&textures->samples[(i + 1) % 2], NULL);
        program_texture(device, "samples", &textures->samples[i % 2]);
        program_vectors(device, "pairs", step->pairs[0], RING_PAIRS);
        program_float(device, "stride", step->stride);
        program_int(device, "smooths", step->smooths);
        draw_fullscreen();
    }
    return !drawing_cancelled(&newest->plan->drawing);
}

bool liquid_pass_run(LiquidTextures *textures, Batcher *batcher, RenderTarget *target,
                     const Plan *plan, const Pass *pass) {
    GlDevice *device = batcher->device;
    const Plan guarded = liquid_guarded_plan(plan);
    const Batch newest =
        batch_of(&batcher->resources, &guarded, pass->end_span - 1, pass->end_span);
    Pass opaque = *pass;
    opaque.kind = PASS_OPAQUE;
    LiquidSteps steps;
    liquid_steps_init(&steps, plan, pass);
    if (!reserve(textures, device, guarded.width, guarded.height) ||
        !draw_balls(textures, batcher, &newest, &opaque) ||
        !filter(textures, batcher, &newest, &steps) ||
        !use_stage(batcher, &newest, "liquid_shade.frag"))
        return false;
    target_begin_pass(target, &opaque);
    program_texture(device, "samples", &textures->samples[steps.count % 2]);
    program_float(device, "gloss", batch_item(&newest)->light.gloss);
    program_int(device, "guard", (size_t)plan_guard(plan));
    program_int(device, "rank", batch_item(&newest)->rank);
    program_int(device, "for_color", true);
    draw_fullscreen();
    program_int(device, "for_color", false);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    draw_fullscreen();
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    return target_end_pass(target, device, plan, &opaque);
}
