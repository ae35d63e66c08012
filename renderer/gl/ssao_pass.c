#include "renderer/gl/ssao_pass.h"

#include "renderer/effects/ssao/ssao_taps.h"
#include "renderer/gl/programs.h"

static bool use_stage(Gpu *gpu, const char *stage, const SsaoTaps *shading, const GpuImage *from,
                      const GpuImage *to) {
    if (!program_use(gpu, "fullscreen.vert", stage, 0))
        return false;
    gpu_draw_into(to, NULL);
    program_image(gpu, "depths", from);
    program_int(gpu, "cell_side", (size_t)shading->step);
    program_float(gpu, "tolerance", shading->tolerance);
    return true;
}

static bool find_depths(GpuEffects *effects, Gpu *gpu, const SsaoTaps *shading,
                        const GpuImage *keys, const Layer *layer) {
    if (!image_reserve(gpu, &effects->depths, GL_R32F, keys->width, keys->height) ||
        !use_stage(gpu, "ssao_depths.frag", shading, keys, &effects->depths))
        return false;
    program_int(gpu, "rank_mask", layer->rank_mask);
    program_int(gpu, "orthographic", layer->view->orthographic);
    program_float(gpu, "relief", shading->relief);
    gpu_cover();
    return true;
}

static bool reduce(Gpu *gpu, const SsaoTaps *shading, const GpuImage *from, GpuImage *to,
                   bool across) {
    if (!image_reserve(gpu, to, GL_R32F, across ? shading->columns : from->width, shading->rows) ||
        !use_stage(gpu, "ssao_downsample.frag", shading, from, to))
        return false;
    program_int(gpu, "across", across);
    gpu_cover();
    return true;
}

static bool occlude_cells(GpuEffects *effects, Gpu *gpu, const SsaoTaps *shading) {
    if (!reduce(gpu, shading, &effects->depths, &effects->strips, false) ||
        !reduce(gpu, shading, &effects->strips, &effects->cells, true) ||
        !image_reserve(gpu, &effects->occlusion, GL_RG32F, shading->columns, shading->rows) ||
        !use_stage(gpu, "ssao_occlude.frag", shading, &effects->cells, &effects->occlusion))
        return false;
    program_vectors(gpu, "distant", &shading->distant->x, FAR_TAPS);
    gpu_cover();
    return true;
}

bool gpu_effects_apply(GpuEffects *effects, Gpu *gpu, GpuTarget *target, const Plan *plan,
                       const Pass *pass) {
    SsaoTaps shading;
    ssao_taps_init(&shading, plan, pass->layer);
    if (!find_depths(effects, gpu, &shading, &target->depth, pass->layer) ||
        (shading.occlusion > 0 && !occlude_cells(effects, gpu, &shading)) ||
        !use_stage(gpu, "ssao_shade.frag", &shading, &effects->depths, &target->color))
        return false;
    program_image(gpu, "cells", &effects->occlusion);
    program_vectors(gpu, "close", &shading.close->x, NEAR_TAPS);
    program_vectors(gpu, "edges", &shading.edges->x, OUTLINE_TAPS);
    program_float(gpu, "occlusion", shading.occlusion);
    program_float(gpu, "outline", shading.outline);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_SRC_COLOR);
    gpu_cover();
    return true;
}
