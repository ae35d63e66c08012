#include "renderer/gl/density_pass.h"

#include "renderer/effects/density/resolve.h"
#include "renderer/gl/programs.h"

static bool lay_colors(GpuDensity *density, Gpu *gpu, GpuTarget *target, Field *field,
                       const Plan *plan, const Pass *pass) {
    size_t size = (size_t)field->width * (size_t)field->height * sizeof(uint32_t);
    Target clear = {field->width, field->height, arena_alloc(&field->arena, size), NULL};
    if (!clear.color || !field_resolve(field, &density->state, plan, &clear, density->pool) ||
        !image_reserve(gpu, &density->colors, GL_RGBA8, clear.width, clear.height) ||
        !program_use(gpu, "fullscreen.vert", "density_composite.frag", 0))
        return false;
    program_image(gpu, "colors", &density->colors); // which binds it
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, clear.width, clear.height, GL_RGBA, GL_UNSIGNED_BYTE,
                    clear.color);
    program_int(gpu, "supersample", (size_t)plan->supersample);
    program_int(gpu, "key", field_key(field));
    target_begin_pass(target, pass);
    gpu_cover();
    return true;
}

bool gpu_density_draw(GpuDensity *density, Draws *draws, GpuTarget *target, const Plan *plan,
                      const Pass *pass) {
    if (!density->pool && !(density->pool = thread_pool_create(1)))
        return false;
    Field field;
    bool ok = field_init(&field, plan, pass) &&
              gpu_add_up(&density->sums, draws, &field, plan, pass) &&
              lay_colors(density, draws->gpu, target, &field, plan, pass);
    field_finish(&field);
    return ok;
}

void gpu_density_finish(GpuDensity *density) {
    densities_finish(&density->state);
    if (density->pool)
        thread_pool_destroy(density->pool);
}
