// The gl back end: runs each view's passes into its render target on the GPU. It owns the process's
// one GL context, and with it the device, the caches and the budget.
#include "base/log.h"
#include "renderer/gl/passes.h"
#include "renderer/gl/readback.h"
#include "renderer/gl/startup_tests.h"
#include "renderer/primitives/kind.h"
#include "renderer/surface/gl_context.h"
#include "renderer/surface/offscreen.h"
#include "renderer/surface/shared_context.h"

#include <stdlib.h>

// On the basic path, counting more rows than this would cost more than drawing them.
enum { MOST_COUNTED = 32768 };

typedef struct GlBackend {
    Backend backend;
    SharedContext *shared; // the window's, or NULL if the context is an offscreen one
    GlDevice device;
    RenderTarget targets[MAX_VIEWS];
    Batcher batcher;
    LiquidTextures liquid;
    SsaoTextures ssao;
    DensityPass density;
    GlBuffer pack_buffers[2];        // the second is needed only while two jobs are in flight
    const RenderJob *first_pack_job; // which has the first, or NULL
} GlBackend;

static bool run_pass(GlBackend *gl, const Plan *plan, const Pass *pass) {
    RenderTarget *target = &gl->targets[plan->target];
    if (pass->kind == PASS_LIQUID)
        return liquid_pass_run(&gl->liquid, &gl->batcher, target, plan, pass);
    if (pass->kind == PASS_SSAO)
        return ssao_pass_run(&gl->ssao, &gl->device, target, plan, pass);
    if (pass->kind == PASS_DENSITY)
        return density_pass_run(&gl->density, &gl->batcher, target, plan, pass);
    target_begin_pass(target, pass);
    bool drawn = pass->kind == PASS_ALPHA ? draw_sorted(&gl->batcher, target, plan, pass)
                                          : raster_pass(&gl->batcher, plan, pass);
    return drawn && target_end_pass(target, &gl->device, plan, pass);
}

static size_t count_in_span(const Plan *plan, const Span *span) {
    if (plan->rows > MOST_COUNTED) {
        const Chunk *chunk = sprites_chunk(span->item->now.sprites, COLUMN_POSITION, span->first);
        return span->rows - (chunk ? chunk->stats.non_finite : 0);
    }
    size_t shown = 0;
    PrimitiveSetup setup;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->setup(&setup, span, first, count);
        for (size_t i = 0; i < count; i++)
            shown += setup.shown[i] != 0;
    }
    return shown;
}

// The basic path has no counter on the GPU.
static size_t count_on_cpu(const Plan *plan) {
    size_t shown = 0;
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Span *span = &plan->spans.items[i];
        if (span->item->counted && span->item->part == PART_ROWS)
            shown += count_in_span(plan, span);
    }
    return shown;
}

// Passes on whether a step went well. If the GPU was at fault, all that it holds is given up.
static bool check_errors(GlBackend *gl, bool ok) {
    gl->backend.lost |= context_lost();
    if (gl->backend.lost)
        ok = device_fail(&gl->device, "the GPU was reset");
    else if (!device_check(&gl->device))
        ok = false;
    gl->backend.failure = gl->device.failure;
    if (gl->backend.failure) {
        resources_clear(&gl->batcher.resources, &gl->device);
        device_release_all(&gl->device);
        device_check(&gl->device);
    }
    gl->device.failure = NULL;
    return ok;
}

static bool draw_view(GlBackend *gl, const Plan *plan) {
    bool ok = batcher_begin_view(&gl->batcher);
    for (size_t i = 0; ok && i < plan->passes.count; i++)
        ok = run_pass(gl, plan, &plan->passes.items[i]);
    return ok && target_end(&gl->targets[plan->target], &gl->device, plan);
}

// The targets take their share of the budget before the caches choose their sizes.
static bool draw(GlBackend *gl, const Plan *plan, DrawStats *stats) {
    for (size_t i = plan->target + 1; i < MAX_VIEWS; i++)
        target_release(&gl->targets[i], &gl->device);
    bool ok = true;
    for (size_t i = 0; ok && i <= plan->target; i++)
        ok = target_begin(&gl->targets[i], &gl->device, plan_for_target(plan, i));
    ok = ok && batcher_begin(&gl->batcher, plan);
    for (size_t i = 0; ok && i < plan->target; i++)
        ok = draw_view(gl, &plan->inputs[i]);
    ok = ok && resources_copy_shadow_maps(&gl->batcher.resources, &gl->device, gl->targets, plan) &&
         draw_view(gl, plan);
    if (!check_errors(gl, ok))
        return false;
    glFlush();
    stats->sprites = gl->device.path == PATH_BASIC ? count_on_cpu(plan) : 0;
    stats->draw_calls = gl->batcher.calls;
    stats->upload_bytes =
        gl->batcher.resources.uploader.columns.sent_bytes + gl->batcher.sort.sent_bytes;
    return true;
}

static GlBuffer *pack_buffer(GlBackend *gl, const RenderJob *job) {
    return &gl->pack_buffers[job != gl->first_pack_job];
}

static void end_readback(GlBackend *gl, RenderJob *job) {
    glDeleteSync(job->fence);
    job->fence = NULL;
    if (job == gl->first_pack_job)
        gl->first_pack_job = NULL;
}

static bool gl_submit(Backend *backend, const Plan *plan, RenderJob *job) {
    GlBackend *gl = (GlBackend *)backend;
    if (!draw(gl, plan, &job->stats))
        return false;
    // A shared texture is shown as it is, so it must not be translucent.
    if (gl->shared && job->destination == TO_WINDOW && !render_job_is_translucent(job) &&
        !margins_exist(job->drawing.frame->margins))
        job->shared_texture = shared_context_free_texture(gl->shared);
    if (!gl->first_pack_job)
        gl->first_pack_job = job;
    bool ok = readback_begin(pack_buffer(gl, job), &gl->device, &gl->targets[plan->target], plan,
                             &gl->batcher.visible_count, job) &&
              densities_read(&gl->density.state, plan, &job->image);
    if (check_errors(gl, ok))
        return true;
    end_readback(gl, job);
    return false;
}

static bool gl_complete(Backend *backend, RenderJob *job) {
    GlBackend *gl = (GlBackend *)backend;
    bool ok = readback_end(pack_buffer(gl, job), &gl->device, job);
    end_readback(gl, job);
    return check_errors(gl, ok);
}

static void finish_device(GlBackend *gl) {
    resources_clear(&gl->batcher.resources, &gl->device);
    device_finish(&gl->device);
}

static void gl_destroy(Backend *backend) {
    GlBackend *gl = (GlBackend *)backend;
    finish_device(gl);
    densities_finish(&gl->density.state);
    if (gl->shared)
        shared_context_unbind();
    else
        offscreen_finish();
    mem_release(gl);
}

static bool setting_is(const char *value) {
    const char *setting = getenv("SPRITECAST_GL_PATH");
    return setting && !strcmp(setting, value);
}

static void init_device(GlBackend *gl, GlPath most) {
    device_init(&gl->device, most, context_is_software());
    batcher_init(&gl->batcher, &gl->device);
}

// Takes the best path that draws the self-test's scene as the cpu back end does.
static bool choose_path(GlBackend *gl) {
    static const char *const NAMES[] = {[PATH_BASIC] = "OpenGL 3.3",
                                        [PATH_COMPUTE] = "compute shaders",
                                        [PATH_WIDE] = "64-bit atomics"};
    init_device(gl, setting_is("basic") ? PATH_BASIC : PATH_WIDE);
    for (;;) {
        const GlPath path = gl->device.path;
        gl->device.eager = true;
        bool passed = self_test(&gl->backend);
        gl->device.eager = setting_is("eager");
        if (passed || path == PATH_BASIC)
            return passed;
        log_line("the GL driver fails a check with %s; stepping down to %s", NAMES[path],
                 NAMES[path - 1]);
        finish_device(gl);
        init_device(gl, path - 1);
    }
}

// A GPU comes first, even where the window is not on it, as over SSH.
static bool open_context(GlBackend *gl, const GlOptions *options, bool hardware_only,
                         Error *error) {
    if (!options->shared)
        return offscreen_init(hardware_only, options->gpu, error);
    if (shared_context_is_software(options->shared) && offscreen_init(true, options->gpu, error))
        return true;
    gl->shared = options->shared;
    return shared_context_bind(gl->shared) ||
           FAIL(error, ERROR_UNSUPPORTED, "no usable OpenGL: the window's context does not start");
}

Backend *gl_backend_create(const GlOptions *options, int rival_threads, Error *error) {
    GlBackend *gl = mem_zalloc(sizeof *gl);
    if (!gl)
        error_set_no_memory(error);
    if (!gl || !open_context(gl, options, rival_threads > 0, error)) {
        mem_release(gl);
        return NULL;
    }
    gl->backend = (Backend){
        .submit = gl_submit, .wait = readback_wait, .complete = gl_complete, .destroy = gl_destroy};
    context_prepare();
    if (!choose_path(gl))
        error_set(error, ERROR_UNSUPPORTED,
                  "no usable OpenGL: the driver draws a test scene wrongly");
    else if (!rival_threads || gl_is_faster(&gl->backend, rival_threads, error))
        return &gl->backend;
    gl_destroy(&gl->backend);
    return NULL;
}
