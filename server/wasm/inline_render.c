// render_queue/render_thread.h with no thread: a job is drawn as it is started.
#include "server/render_queue/render_thread.h"

struct RenderThread {
    RenderThreadOptions options;
    Renderer *renderer;
};

RenderThread *render_thread_create(const RenderThreadOptions *options, const char **backend,
                                   Error *error) {
    RenderThread *own = mem_zalloc_over_budget(sizeof *own);
    if (own)
        *own = (RenderThread){*options, renderer_create(BACKEND_CPU, 1, NULL, error)};
    if (own && own->renderer) {
        *backend = renderer_backend(own->renderer);
        return own;
    }
    mem_release(own);
    error_set_no_memory(error);
    return NULL;
}

void render_thread_destroy(RenderThread *own) {
    renderer_destroy(own->renderer);
    mem_release(own);
}

void render_thread_start(RenderThread *own, RenderJob *job) {
    if (renderer_run(own->renderer, job))
        overlay_draw(job);
    job->stage = JOB_FINISHED;
    own->options.wake(own->options.context);
}
