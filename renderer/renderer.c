#include "renderer/renderer.h"

#include "base/color.h"
#include "base/log.h"
#include "renderer/frame/lod_sample.h"
#include "renderer/planner.h"

struct Renderer {
    Backend *gl, *cpu; // `cpu` also draws the frames that are beyond the GL driver's limits
    Backend *drawer;   // of the last frame
    int threads;
    const char *failure; // the last that was logged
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

Renderer *renderer_create(BackendChoice choice, int threads, const GlOptions *options,
                          Error *error) {
    Backend *gl =
        choice == BACKEND_CPU ? NULL : gl_backend_create(options, choice == BACKEND_AUTO, error);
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

// Says why a frame leaves the GPU, unless that was the last thing said.
static void step_down(Renderer *renderer) {
    const Backend *gl = renderer->gl;
    if (gl->failure && gl->failure != renderer->failure)
        log_line("%s on the CPU, as %s",
                 gl->lost ? "from now on frames are drawn" : "a frame is drawn", gl->failure);
    renderer->failure = gl->failure ? gl->failure : renderer->failure;
}

static bool draw_on_cpu(Renderer *renderer, DrawStats *stats) {
    stats->sprites = stats->draw_calls = stats->upload_bytes = 0;
    if (!renderer->cpu)
        renderer->cpu = cpu_backend_create(renderer->threads);
    renderer->drawer = renderer->cpu;
    return renderer->cpu && renderer->cpu->draw(renderer->cpu, &renderer->plan, stats);
}

static bool draw_plan(Renderer *renderer, DrawStats *stats) {
    renderer->drawer = renderer->gl;
    if (renderer->gl && !renderer->gl->lost) {
        if (renderer->gl->draw(renderer->gl, &renderer->plan, stats))
            return true;
        if (drawing_cancelled(&renderer->plan.drawing))
            return false;
        step_down(renderer);
    }
    return draw_on_cpu(renderer, stats);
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
        stats->objects += item->counted && item->part == PART_ROWS && item->now.sprites != last;
        last = item->part == PART_ROWS ? item->now.sprites : last;
    }
    stats->sampled = plan->frame->sampled;
    stats->seconds = seconds_now() - start;
    return true;
}

bool renderer_send(Renderer *renderer, Delivery *delivery) {
    const Plan *plan = &renderer->plan;
    Backend *drawer = renderer->drawer;
    *delivery->image = (Image){0};
    delivery->start = seconds_now();
    delivery->translucent = plan->frame->setting.background < COLOR_ALPHA;
    if (!drawer->send)
        return drawer->read(drawer, plan, delivery->image);
    if (drawer->send(drawer, plan, delivery))
        return true;
    image_finish(delivery->image);
    step_down(renderer);
    return draw_on_cpu(renderer, delivery->stats) &&
           renderer->cpu->read(renderer->cpu, plan, delivery->image);
}

bool renderer_arrived(const Renderer *renderer, const Delivery *delivery, double seconds) {
    return !delivery->readback || renderer->gl->arrived(delivery, seconds);
}

bool renderer_receive(Renderer *renderer, Delivery *delivery) {
    Image *image = delivery->image;
    if (delivery->readback && !renderer->gl->receive(renderer->gl, delivery)) {
        step_down(renderer);
        return false;
    }
    for (size_t i = 0; delivery->translucent && i < image_area(image); i++)
        image->pixels[i] = color_unpremultiply(image->pixels[i]);
    delivery->stats->seconds += seconds_now() - delivery->start;
    return true;
}

bool renderer_read(Renderer *renderer, Image *image, DrawStats *stats) {
    Delivery delivery = {.destination = TO_IMAGE, .image = image, .stats = stats};
    if (renderer_send(renderer, &delivery) && renderer_receive(renderer, &delivery))
        return true;
    image_finish(image);
    return false;
}
