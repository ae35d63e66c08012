#include "renderer/gl/shadow_atlas.h"

#include "renderer/effects/shadows/shadow_formula.h"
#include "renderer/gl/programs.h"

enum { MAP_VECTORS = 5 };
_Static_assert(sizeof(ShadowMap) == MAP_VECTORS * sizeof(float[4]) && MAX_VIEWS == 4,
               "see its uniforms");

bool shadow_atlas_fill(GlTexture *atlas, GlDevice *device, const RenderTarget *targets,
                       const Plan *plan) {
    if (!plan->target) {
        if (atlas->name)
            gl_texture_release(device, atlas);
        return true;
    }
    int width = 0, height = 0;
    for (size_t i = 0; i < plan->target; i++) {
        width = MAX(width, plan->inputs[i].width);
        height += plan->inputs[i].height;
    }
    if (!gl_texture_reserve(device, atlas, GL_R32F, width, height))
        return false;
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, atlas->name);
    for (int i = 0, top = 0; i < (int)plan->target; top += plan->inputs[i++].height) {
        const GlTexture *map = &targets[i].distance;
        bind_framebuffer(map, NULL);
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, top, 0, 0, map->width, map->height);
    }
    glBindTexture(GL_TEXTURE_2D, 0);
    return true;
}

void shadow_atlas_use(const GlTexture *atlas, GlDevice *device, const Plan *plan) {
    ShadowMap maps[MAX_VIEWS - 1] = {0};
    for (int i = 0, top = 0; i < (int)plan->target; top += plan->inputs[i++].height) {
        maps[i] = plan->shadow_maps[i];
        maps[i].first_row = (float)top;
    }
    program_texture(device, "shadow_atlas", atlas);
    program_vectors(device, "shadow_maps", (const float *)maps, COUNT_OF(maps) * MAP_VECTORS);
    program_int(device, "shadow_map_count", plan->target);
    program_float(device, "shadow_strength", plan->frame->setting.shadows);
}
