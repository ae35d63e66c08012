// SSAO (screen-space ambient occlusion) and outlines.
#include "renderer/effects/ssao/ssao_taps.h"
#include "renderer/gl/passes.h"
#include "renderer/gl/programs.h"

static bool use_stage(GlDevice *device, const char *stage, const SsaoTaps *taps,
                      const GlTexture *from, const GlTexture *to) {
    if (!program_use_fullscreen(device, stage))
        return false;
    bind_framebuffer(to, NULL);
    program_texture(device, "depths", from);
    program_int(device, "cell_side", (size_t)taps->step);
    program_float(device, "tolerance", taps->tolerance);
    return true;
}

static bool find_depths(SsaoTextures *textures, GlDevice *device, const SsaoTaps *taps,
                        const GlTexture *keys, const Layer *layer) {
    if (!gl_texture_reserve(device, &textures->depths, GL_R32F, keys->width, keys->height) ||
        !use_stage(device, "ssao_depths.frag", taps, keys, &textures->depths))
        return false;
    program_int(device, "rank_mask", layer->rank_mask);
    program_int(device, "orthographic", layer->view->orthographic);
    program_float(device, "depth_scale", taps->depth_scale);
    draw_fullscreen();
    return true;
}

static bool reduce(GlDevice *device, const SsaoTaps *taps, const GlTexture *from, GlTexture *to,
                   bool across) {
    if (!gl_texture_reserve(device, to, GL_R32F, across ? taps->columns : from->width,
                            taps->rows) ||
        !use_stage(device, "ssao_downsample.frag", taps, from, to))
        return false;
    program_int(device, "across", across);
    draw_fullscreen();
    return true;
}

static bool occlude_cells(SsaoTextures *textures, GlDevice *device, const SsaoTaps *taps) {
    if (!reduce(device, taps, &textures->depths, &textures->strips, false) ||
        !reduce(device, taps, &textures->strips, &textures->cells, true) ||
        !gl_texture_reserve(device, &textures->found, GL_RG32F, taps->columns, taps->rows) ||
        !use_stage(device, "ssao_occlude.frag", taps, &textures->cells, &textures->found))
        return false;
    program_vectors(device, "distant", &taps->distant->x, FAR_TAPS);
    draw_fullscreen();
    if (!gl_texture_reserve(device, &textures->occlusion, GL_RG32F, taps->columns, taps->rows) ||
        !use_stage(device, "ssao_blur.frag", taps, &textures->found, &textures->occlusion))
        return false;
    draw_fullscreen();
    return true;
}

bool ssao_pass_run(SsaoTextures *textures, GlDevice *device, RenderTarget *target, const Plan *plan,
                   const Pass *pass) {
    SsaoTaps taps;
    ssao_taps_init(&taps, plan, pass->layer);
    if (!find_depths(textures, device, &taps, &target->depth, pass->layer) ||
        (taps.occlusion > 0 && !occlude_cells(textures, device, &taps)) ||
        !use_stage(device, "ssao_shade.frag", &taps, &textures->depths, &target->color))
        return false;
    program_texture(device, "cells", &textures->occlusion);
    program_vectors(device, "close", &taps.close->x, NEAR_TAPS);
    program_vectors(device, "edges", &taps.edges->x, OUTLINE_TAPS);
    program_float(device, "occlusion", taps.occlusion);
    program_float(device, "outline", taps.outline);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_SRC_COLOR);
    draw_fullscreen();
    return true;
}
