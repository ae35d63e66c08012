#include "renderer/gl/density_pass.h"

#include "renderer/effects/density/resolve.h"
#include "renderer/gl/programs.h"

static bool composite(DensityPass *density, GlDevice *device, RenderTarget *target, Field *field,
                      const Plan *plan, const Pass *pass) {
    size_t size = (size_t)field->width * (size_t)field->height * sizeof(uint32_t);
    Target clear = {field->width, field->height, arena_alloc(&field->arena, size), NULL};
    if (!clear.color || !field_resolve(field, &density->state, plan, &clear, density->pool) ||
        !gl_texture_reserve(device, &density->colors, GL_RGBA8, clear.width, clear.height) ||
        !program_use(device, "fullscreen.vert", "density_composite.frag", 0))
        return false;
    program_texture(device, "colors", &density->colors); // which binds it
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, clear.width, clear.height, GL_RGBA, GL_UNSIGNED_BYTE,
                    clear.color);
    program_int(device, "supersample", (size_t)plan->supersample);
    program_int(device, "key", field_key(field));
    target_begin_pass(target, pass);
    draw_fullscreen();
    return true;
}

bool density_pass_run(DensityPass *density, Batcher *batcher, RenderTarget *target,
                      const Plan *plan, const Pass *pass) {
    if (!density->pool && !(density->pool = thread_pool_create(1)))
        return false;
    Field field;
    bool ok = field_init(&field, plan, pass) &&
              accumulate_on_gpu(&density->sums, batcher, &field, plan, pass) &&
              composite(density, batcher->device, target, &field, plan, pass);
    field_finish(&field);
    return ok;
}

void density_pass_finish(DensityPass *density) {
    densities_finish(&density->state);
    if (density->pool)
        thread_pool_destroy(density->pool);
}
