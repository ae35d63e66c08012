#include "renderer/renderer.h"

#include "base/color.h"
#include "base/log.h"

struct Renderer {
    Backend *gl, *cpu; // `cpu` also draws the frames that are beyond the GL driver's limits
    int threads;
    bool fell_back;
    Plan plan;
};

#ifndef SPRITECAST_GL
Backend *gl_backend_create(bool hardware_only, Error *error) {
    (void)hardware_only;
    error_set(error, ERROR_UNSUPPORTED, "this server was built without OpenGL");
    return NULL;
}
#endif

Renderer *renderer_create(BackendChoice choice, int threads, Error *error) {
    Backend *gl = choice == BACKEND_CPU ? NULL : gl_backend_create(choice == BACKEND_AUTO, error);
    if (!gl && choice == BACKEND_GL)
        return NULL;
    if (!gl && choice == BACKEND_AUTO)
        log_line("drawing with the cpu back end: %s", error->message);
    Renderer *renderer = mem_zalloc(sizeof *renderer);
    if (renderer) {
        *renderer = (Renderer){.gl = gl, .threads = threads};
        return renderer;
    }
    if (gl)
        gl->destroy(gl);
    error_set_no_memory(error);
    return NULL;
}

void renderer_destroy(Renderer *renderer) {
    if (renderer->gl)
        renderer->gl->destroy(renderer->gl);
    if (renderer->cpu)
        renderer->cpu->destroy(renderer->cpu);
    plan_finish(&renderer->plan);
    mem_release(renderer);
}

const char *renderer_backend(const Renderer *renderer) {
    return renderer->gl ? "gl" : "cpu";
}

static bool draw_plan(Renderer *renderer, Image *image, DrawStats *stats) {
    if (renderer->gl) {
        if (renderer->gl->draw(renderer->gl, &renderer->plan, image, stats))
            return true;
        if (!renderer->fell_back)
            log_line("a frame is beyond the GL driver's limits; such frames are drawn on the CPU");
        renderer->fell_back = true;
        *stats = (DrawStats){0};
    }
    if (!renderer->cpu)
        renderer->cpu = cpu_backend_create(renderer->threads);
    return renderer->cpu && renderer->cpu->draw(renderer->cpu, &renderer->plan, image, stats);
}

bool renderer_draw(Renderer *renderer, const Frame *frame, int supersample, bool depth,
                   Image *image, DrawStats *stats) {
    Plan *plan = &renderer->plan;
    double start = seconds_now();
    *stats = (DrawStats){0};
    *image = (Image){0};
    if (!plan_build(plan, frame, supersample, NULL) ||
        !image_init(image, plan->width, plan->height, depth) ||
        !draw_plan(renderer, image, stats) ||
        (supersample > 1 && !image_reduce(image, supersample))) {
        image_finish(image);
        plan_finish(plan);
        return false;
    }
    for (size_t i = 0; frame->background < COLOR_ALPHA && i < image_area(image); i++)
        image->pixels[i] = color_unpremultiply(image->pixels[i]);
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Item *item = plan->spans.items[i].item;
        stats->objects += item_counts(item) && (!i || item != plan->spans.items[i - 1].item);
    }
    stats->seconds = seconds_now() - start;
    return true;
}
