#include "renderer/gl/depth_peeling.h"

#include "renderer/gl/programs.h"

#include <stdio.h>

_Static_assert(PEEL_COUNT == 4, "see EACH_LAYER in peel.glsl");

bool peeling_reserve(DepthPeeling *peeling, GlDevice *device, const Plan *plan) {
    const bool wanted = plan_peels(plan);
    peeling->layer = NULL;
    for (int i = 0; i < PEEL_COUNT; i++)
        if (!target_texture_reserve(device, &peeling->ends[i], GL_R32F, plan, wanted) ||
            !target_texture_reserve(device, &peeling->colors[i], GL_RGBA8, plan, wanted))
            return false;
    return true;
}

void peeling_begin_layer(DepthPeeling *peeling, RenderTarget *target, const Pass *pass,
                         PeelStage stage, int index) {
    const bool finds = stage == PEEL_FIND;
    peeling->layer = pass->layer;
    peeling->stage = stage;
    peeling->count = index + !finds;
    bind_framebuffer(finds ? &peeling->ends[index] : &peeling->colors[index], &target->depth);
    glClearBufferfv(GL_COLOR, 0, (GLfloat[4]){finds}); // 1 has the bits of KEY_CLEAR
    glEnable(GL_BLEND);
    glBlendEquation(finds ? GL_MIN : GL_FUNC_ADD);
    if (target->layer == pass->layer)
        glEnable(GL_DEPTH_TEST);
}

static void bind_layers(GlDevice *device, const char *array, const GlTexture *textures, int count) {
    for (int i = 0; i < PEEL_COUNT; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s[%d]", array, i);
        program_texture(device, name, i < count ? &textures[i] : &(GlTexture){0});
    }
}

void peeling_bind(const DepthPeeling *peeling, GlDevice *device, const Layer *layer) {
    const int count = peeling->layer == layer ? peeling->count : 0;
    program_int(device, "peel", peeling->stage);
    program_int(device, "peel_count", (size_t)count);
    program_float(device, "peel_tolerance", layer->peel_tolerance);
    bind_layers(device, "peel_ends", peeling->ends, count);
    bind_layers(device, "peel_colors", peeling->colors, peeling->stage == PEEL_FILL ? 0 : count);
}

bool peeling_composite(const DepthPeeling *peeling, GlDevice *device) {
    if (!program_use_fullscreen(device, "peel_composite.frag"))
        return false;
    peeling_bind(peeling, device, peeling->layer);
    glDisable(GL_DEPTH_TEST);
    draw_fullscreen();
    return true;
}
