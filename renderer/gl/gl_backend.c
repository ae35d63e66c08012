// The gl back end: runs a plan's passes into a target on the GPU.
#include "base/log.h"
#include "renderer/gl/compute_raster.h"
#include "renderer/gl/density_pass.h"
#include "renderer/gl/draw_batches.h"
#include "renderer/gl/readback.h"
#include "renderer/gl/render_target.h"
#include "renderer/gl/self_test.h"
#include "renderer/gl/ssao_pass.h"
#include "renderer/primitives/kind.h"
#include "renderer/surface/gl_context.h"
#include "renderer/surface/offscreen.h"
#include "renderer/surface/shared_context.h"

#include <stdlib.h>

// On the basic path, counting more rows than this would cost more than drawing them.
enum { MOST_COUNTED = 32768 };

typedef struct GlBackend {
    Backend backend;
    // Its context is the window's or else EGL's.
    SharedContexts *shared;
    void *shared_context;
    Offscreen offscreen;
    GlDevice device;
    RenderTarget target;
    Batcher batcher;
    SsaoTextures ssao;
    DensityPass density;
    Readback transfers[2];
} GlBackend;

static bool run_pass(GlBackend *gl, const Plan *plan, const Pass *pass) {
    if (pass->kind == PASS_EFFECTS)
        return ssao_pass_run(&gl->ssao, &gl->device, &gl->target, plan, pass);
    if (pass->kind == PASS_DENSITY)
        return density_pass_run(&gl->density, &gl->batcher, &gl->target, plan, pass);
    target_begin_pass(&gl->target, pass);
    bool drawn = pass->kind == PASS_ALPHA ? draw_sorted(&gl->batcher, &gl->target, plan, pass)
                                          : raster_pass(&gl->batcher, plan, pass);
    return drawn && target_end_pass(&gl->target, &gl->device, plan, pass);
}

static size_t count_in_span(const Plan *plan, const Span *span) {
    if (plan->rows > MOST_COUNTED) {
        const Chunk *chunk = sprites_chunk(span->item->now.sprites, COLUMN_POSITION, span->first);
        return span->rows - (chunk ? chunk->summary.non_finite : 0);
    }
    size_t shown = 0;
    PrimitiveSetup setup;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->mark(&setup, span, first, count);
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
        batcher_clear(&gl->batcher);
        device_release_all(&gl->device);
        device_check(&gl->device);
    }
    gl->device.failure = NULL;
    return ok;
}

static bool gl_draw(Backend *backend, const Plan *plan, DrawStats *stats) {
    GlBackend *gl = (GlBackend *)backend;
    bool ok = target_begin(&gl->target, &gl->device, plan) && batcher_begin(&gl->batcher, plan);
    for (size_t i = 0; ok && i < plan->passes.count; i++)
        ok = run_pass(gl, plan, &plan->passes.items[i]);
    if (!check_errors(gl, ok && target_end(&gl->target, &gl->device, plan)))
        return false;
    glFlush();
    stats->sprites = gl->device.path == PATH_BASIC ? count_on_cpu(plan) : 0;
    stats->draw_calls = gl->batcher.calls;
    stats->upload_bytes =
        gl->batcher.resources.uploader.columns.sent_bytes + gl->batcher.sort.sent_bytes;
    return true;
}

// A slide is shown as it is, so it must not be translucent.
static bool gl_send(Backend *backend, const Plan *plan, Delivery *delivery) {
    GlBackend *gl = (GlBackend *)backend;
    Readback *readback = &gl->transfers[gl->transfers[0].fence != NULL];
    const GlBuffer *shown = gl->device.path == PATH_BASIC ? NULL : &gl->batcher.visible_count;
    if (gl->shared && delivery->destination == TO_WINDOW && !delivery->translucent)
        delivery->shared_texture = shared_shared_texture(gl->shared);
    bool ok = readback_begin(readback, &gl->device, &gl->target, plan, shown, delivery) &&
              densities_read(&gl->density.state, plan, delivery->image);
    if (check_errors(gl, ok)) {
        delivery->readback = readback;
        return true;
    }
    readback_drop(readback);
    mem_release(delivery->shared_texture);
    delivery->shared_texture = NULL;
    return false;
}

static bool gl_arrived(const Delivery *delivery, double seconds) {
    return readback_wait(delivery->readback, seconds);
}

static bool gl_receive(Backend *backend, Delivery *delivery) {
    GlBackend *gl = (GlBackend *)backend;
    return check_errors(gl, readback_end(delivery->readback, &gl->device, delivery));
}

static void leave_path(GlBackend *gl) {
    batcher_clear(&gl->batcher);
    device_finish(&gl->device);
}

static void gl_destroy(Backend *backend) {
    GlBackend *gl = (GlBackend *)backend;
    leave_path(gl);
    density_pass_finish(&gl->density);
    if (gl->shared)
        shared_return(gl->shared, gl->shared_context);
    else
        offscreen_finish(&gl->offscreen);
    mem_release(gl);
}

static bool setting_is(const char *value) {
    const char *setting = getenv("SPRITECAST_GL_PATH");
    return setting && !strcmp(setting, value);
}

static void enter_path(GlBackend *gl, Path most) {
    device_init(&gl->device, most, context_is_software());
    batcher_init(&gl->batcher, &gl->device);
}

// Takes the best path that draws the check's scene as the cpu back end does. Later back ends of the
// process have the same driver, and need no check.
static bool choose_path(GlBackend *gl) {
    static const char *const NAMES[] = {[PATH_BASIC] = "OpenGL 3.3",
                                        [PATH_COMPUTE] = "compute shaders",
                                        [PATH_WIDE] = "64-bit atomics"};
    static bool checked;
    static Path passed;
    enter_path(gl, checked ? passed : setting_is("basic") ? PATH_BASIC : PATH_WIDE);
    while (!checked) {
        passed = gl->device.path;
        gl->device.eager = true;
        checked = self_test(&gl->backend);
        if (checked || passed == PATH_BASIC)
            break;
        log_line("the GL driver fails a check with %s; stepping down to %s", NAMES[passed],
                 NAMES[passed - 1]);
        leave_path(gl);
        enter_path(gl, passed - 1);
    }
    gl->device.eager = setting_is("eager");
    return checked;
}

// A GPU comes first, even where the window is not on it, as over SSH.
static bool open_context(GlBackend *gl, const GlOptions *options, bool hardware_only,
                         Error *error) {
    if (!options->shared)
        return offscreen_init(&gl->offscreen, hardware_only, options->gpu, error);
    if (shared_is_software(options->shared) &&
        offscreen_init(&gl->offscreen, true, options->gpu, error))
        return true;
    gl->shared = options->shared;
    gl->shared_context = shared_take(gl->shared);
    return gl->shared_context ||
           FAIL(error, ERROR_UNSUPPORTED, "no usable OpenGL: the window has no context to spare");
}

Backend *gl_backend_create(const GlOptions *options, bool hardware_only, Error *error) {
    GlBackend *gl = mem_zalloc(sizeof *gl);
    if (!gl)
        error_set_no_memory(error);
    if (!gl || !open_context(gl, options, hardware_only, error)) {
        mem_release(gl);
        return NULL;
    }
    gl->backend = (Backend){.draw = gl_draw,
                            .send = gl_send,
                            .arrived = gl_arrived,
                            .receive = gl_receive,
                            .destroy = gl_destroy};
    context_prepare();
    if (choose_path(gl))
        return &gl->backend;
    gl_destroy(&gl->backend);
    error_set(error, ERROR_UNSUPPORTED, "no usable OpenGL: the driver draws a test scene wrongly");
    return NULL;
}
