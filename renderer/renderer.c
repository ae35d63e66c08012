#include "renderer/renderer.h"

#include "base/color.h"
#include "base/log.h"
#include "renderer/culling/row_culler.h"
#include "renderer/effects/shadows/shadow_maps.h"
#include "renderer/frame/lod_sample.h"
#include "renderer/planner.h"

enum { MAIN_VIEW = MAX_VIEWS - 1 };

struct Renderer {
    Backend *gl, *cpu; // `cpu` also draws the frames that are beyond the GL driver's limits
    int threads;
    const char *failure;   // the last that was logged
    Plan plans[MAX_VIEWS]; // the shadow maps come first
    RowCuller cullers[MAX_VIEWS];
    LodSample samples[MAX_VIEWS];
    Cascades cascades;
    Frame plot; // what the plans draw: the job's frame, without its margins
};

#ifndef SPRITECAST_GL
Backend *gl_backend_create(const GlOptions *options, int rival_threads, Error *error) {
    (void)options, (void)rival_threads;
    error_set(error, ERROR_UNSUPPORTED, "this server was built without OpenGL");
    return NULL;
}
#endif

Renderer *renderer_create(BackendChoice choice, int threads, const GlOptions *options,
                          Error *error) {
    Backend *gl = choice == BACKEND_CPU
                      ? NULL
                      : gl_backend_create(options, choice == BACKEND_AUTO ? threads : 0, error);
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

static void finish_views(Renderer *renderer, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        plan_finish(&renderer->plans[i]);
        lod_sample_finish(&renderer->samples[i]);
    }
}

void renderer_destroy(Renderer *renderer) {
    if (renderer->gl)
        renderer->gl->destroy(renderer->gl);
    if (renderer->cpu)
        renderer->cpu->destroy(renderer->cpu);
    finish_views(renderer, 0, MAX_VIEWS);
    mem_release(renderer);
}

const char *renderer_backend(const Renderer *renderer) {
    return renderer->gl ? "gl" : "cpu";
}

// Says why a frame leaves the GPU, unless that was the last thing said.
static void log_fallback(Renderer *renderer) {
    const Backend *gl = renderer->gl;
    if (gl->failure && gl->failure != renderer->failure)
        log_line("%s on the CPU, as %s",
                 gl->lost ? "from now on frames are drawn" : "a frame is drawn", gl->failure);
    renderer->failure = gl->failure ? gl->failure : renderer->failure;
}

static bool submit_plan(Renderer *renderer, const Plan *plan, RenderJob *job) {
    if (renderer->gl && !renderer->gl->lost) {
        if (renderer->gl->submit(renderer->gl, plan, job))
            return true;
        if (drawing_cancelled(&plan->drawing))
            return false;
        render_job_release_outputs(job);
        log_fallback(renderer);
    }
    return renderer->cpu && renderer->cpu->submit(renderer->cpu, plan, job);
}

// Plans a sample instead, if there are too many rows in view.
static bool plan_view(Renderer *renderer, size_t view, Drawing drawing, size_t least_step) {
    Plan *plan = &renderer->plans[view];
    RowCuller *culler = &renderer->cullers[view];
    culler->pool = cpu_backend_pool(renderer->cpu);
    if (!plan_build_with(culler->pool, plan, &drawing, NULL))
        return false;
    culler->tolerant = renderer->gl && !renderer->gl->lost;
    if (least_step == 1)
        cull_rows(culler, plan, NULL);
    drawing.frame = lod_sample_frame(&renderer->samples[view], plan, least_step);
    return !drawing.frame || plan_build_with(culler->pool, plan, &drawing, NULL);
}

static bool plan_shadow_map(Renderer *renderer, size_t view) {
    const Cascade *cascade = &renderer->cascades.cascades[view];
    const Plan *main = &renderer->plans[MAIN_VIEW];
    Plan *plan = &renderer->plans[view];
    plan->target = view;
    plan->depth_only = true;
    plan->world = cascade->view;
    const Drawing drawing = {.frame = &cascade->frame,
                             .supersample = 1,
                             .depth = true,
                             .most_rows = main->drawing.most_rows,
                             .cancelled = main->drawing.cancelled};
    // Rows that a draft leaves out cast no shadows on it.
    const size_t step = main->frame->sampled ? renderer->samples[MAIN_VIEW].step : 1;
    return plan_view(renderer, view, drawing, step);
}

static bool plan_frame(Renderer *renderer, const Drawing *drawing) {
    Plan *plan = &renderer->plans[MAIN_VIEW];
    if (!renderer->cpu) // its threads plan for `gl` too
        renderer->cpu = cpu_backend_create(renderer->threads);
    bool ok = plan_view(renderer, MAIN_VIEW, *drawing, 1) &&
              cascades_fit(&renderer->cascades, plan, drawing->frame);
    plan->target = renderer->cascades.count;
    plan->inputs = renderer->plans;
    plan->shadow_maps = renderer->cascades.maps;
    finish_views(renderer, plan->target, MAIN_VIEW);
    for (size_t i = 0; ok && i < plan->target; i++)
        ok = plan_shadow_map(renderer, i);
    return ok;
}

static size_t count_objects(const Plan *plan) {
    uint64_t last = 0;
    size_t count = 0;
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Item *item = plan->spans.items[i].item;
        count += item->counted && item->part == PART_ROWS && item->now.sprites->serial != last;
        last = item->part == PART_ROWS ? item->now.sprites->serial : last;
    }
    return count;
}

void renderer_submit(Renderer *renderer, RenderJob *job) {
    job->submitted_at = seconds_now();
    job->stats = (DrawStats){0};
    const Plan *plan = &renderer->plans[MAIN_VIEW];
    Drawing drawing = job->drawing;
    renderer->plot = frame_plot(drawing.frame);
    drawing.frame = &renderer->plot;
    job->drawn = plan_frame(renderer, &drawing) && submit_plan(renderer, plan, job);
    job->stats.objects = job->drawn ? count_objects(plan) : 0;
    for (size_t i = 0; job->drawn && i <= plan->target; i++)
        job->stats.sampled |= plan_for_target(plan, i)->frame->sampled;
    for (size_t i = 0; i < MAX_VIEWS; i++) {
        job->stats.culled |= renderer->cullers[i].items.count > 0;
        row_culler_finish(&renderer->cullers[i]);
        if (!job->drawn)
            plan_finish(&renderer->plans[i]);
    }
    cascades_finish(&renderer->cascades);
}

bool renderer_wait(const Renderer *renderer, const RenderJob *job, double seconds) {
    return !job->fence || renderer->gl->wait(job, seconds);
}

static bool gpu_loses(Renderer *renderer, RenderJob *job) {
    if (!job->fence || renderer->gl->complete(renderer->gl, job))
        return false;
    render_job_release_outputs(job);
    log_fallback(renderer);
    return true;
}

bool renderer_complete(Renderer *renderer, RenderJob *job) {
    if (gpu_loses(renderer, job)) { // it is drawn once more
        renderer_submit(renderer, job);
        gpu_loses(renderer, job);
    }
    const Frame *frame = job->drawing.frame;
    Image *image = &job->image;
    if (job->drawn && margins_exist(frame->margins))
        job->drawn =
            image_add_margins(image, frame->margins, color_premultiply(frame->setting.background));
    if (!job->drawn) {
        render_job_release_outputs(job);
        return false;
    }
    const size_t translucent_pixels = render_job_is_translucent(job) ? image_area(image) : 0;
    for (size_t i = 0; i < translucent_pixels; i++)
        image->pixels[i] = color_unpremultiply(image->pixels[i]);
    job->stats.seconds = seconds_now() - job->submitted_at;
    return true;
}

bool renderer_run(Renderer *renderer, RenderJob *job) {
    renderer_submit(renderer, job);
    return renderer_complete(renderer, job);
}
