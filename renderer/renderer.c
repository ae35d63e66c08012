#include "renderer/renderer.h"

#include "base/color.h"
#include "base/log.h"
#include "renderer/frame/sample.h"
#include "renderer/plan.h"

struct Renderer {
    Backend *gl, *cpu; // `cpu` also draws the frames that are beyond the GL driver's limits
    Backend *drawer;   // of the last frame
    int threads;
    const char *trouble; // the last that was logged
    Plan plan;
    Sample sample;
};

#ifndef SPRITECAST_GL
Backend *gl_backend_create(const GlOptions *options, bool hardware_only, Error *error) {
    (void)options, (void)hardware_only;
    error_set(error, ERROR_UNSUPPORTED, "this server was built without OpenGL");
    return NULL;
}
#endif

Renderer *renderer_create(BackendChoice choice, int threads, Error *error) {
    Backend *gl = choice == BACKEND_CPU
                      ? NULL
                      : gl_backend_create(&(GlOptions){-1}, choice == BACKEND_AUTO, error);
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
    sample_finish(&renderer->sample);
    mem_release(renderer);
}

const char *renderer_backend(const Renderer *renderer) {
    return renderer->gl ? "gl" : "cpu";
}

static void step_down(Renderer *renderer) {
    Backend *gl = renderer->gl;
    if (gl->lost) {
        log_line("the GPU was reset; drawing with the cpu back end from now on");
        gl->destroy(gl);
        renderer->gl = NULL;
    } else if (gl->trouble && gl->trouble != renderer->trouble) {
        log_line("a frame is drawn on the CPU, as %s", gl->trouble);
        renderer->trouble = gl->trouble;
    }
}

static bool draw_plan(Renderer *renderer, DrawStats *stats) {
    renderer->drawer = renderer->gl;
    if (renderer->gl) {
        if (renderer->gl->draw(renderer->gl, &renderer->plan, stats))
            return true;
        if (drawing_cancelled(&renderer->plan.drawing))
            return false;
        step_down(renderer);
        *stats = (DrawStats){0};
    }
    if (!renderer->cpu)
        renderer->cpu = cpu_backend_create(renderer->threads);
    renderer->drawer = renderer->cpu;
    return renderer->cpu && renderer->cpu->draw(renderer->cpu, &renderer->plan, stats);
}

// Plans a sample instead, if there are too many rows in view.
static bool make_plan(Renderer *renderer, Drawing drawing) {
    Plan *plan = &renderer->plan;
    if (!plan_build(plan, &drawing, NULL))
        return false;
    drawing.frame = sample_for(&renderer->sample, plan);
    if (!drawing.frame)
        return true;
    return plan_build(plan, &drawing, NULL);
}

bool renderer_draw(Renderer *renderer, const Drawing *drawing, DrawStats *stats) {
    Plan *plan = &renderer->plan;
    double start = seconds_now();
    *stats = (DrawStats){0};
    if (!make_plan(renderer, *drawing) || !draw_plan(renderer, stats)) {
        plan_finish(plan);
        return false;
    }
    const Sprites *last = NULL;
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Item *item = plan->spans.items[i].item;
        stats->objects += item_counts(item) && item->part == PART_ROWS && item->now.sprites != last;
        last = item->part == PART_ROWS ? item->now.sprites : last;
    }
    stats->sampled = plan->frame != drawing->frame;
    stats->seconds = seconds_now() - start;
    return true;
}

bool renderer_read(Renderer *renderer, Image *image, DrawStats *stats) {
    const Plan *plan = &renderer->plan;
    double start = seconds_now();
    *image = (Image){0};
    if (!renderer->drawer->read(renderer->drawer, plan, image)) {
        image_finish(image);
        return false;
    }
    for (size_t i = 0; plan->frame->setting.background < COLOR_ALPHA && i < image_area(image); i++)
        image->pixels[i] = color_unpremultiply(image->pixels[i]);
    stats->seconds += seconds_now() - start;
    return true;
}
