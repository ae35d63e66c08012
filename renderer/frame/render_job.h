// One picture, from the request to the pixels.
#pragma once

#include "base/color.h"
#include "base/linked_list.h"
#include "renderer/frame/frame.h"
#include "renderer/image/image.h"

typedef struct DrawStats {
    size_t objects, sprites, draw_calls, upload_bytes;
    double seconds;
    bool culled;  // a row index left out some that cannot show
    bool sampled; // some rows were left out, for `most_rows`
} DrawStats;

typedef enum Destination { TO_IMAGE, TO_WINDOW, TO_NOWHERE } Destination;

typedef enum JobStage {
    JOB_DRAWING,   // it occupies a render thread
    JOB_IN_FLIGHT, // a GPU has it, and its thread can take another
    JOB_FINISHED,
} JobStage;

// A renderer needs only `drawing` and `destination`; zero the rest. It must not move while it runs.
typedef struct RenderJob {
    // Inputs.
    Drawing drawing; // render_job_clear() releases its frame and its field
    Destination destination;
    struct Overlay *overlay; // reference-counted, or NULL; opaque here, as the queue draws it
    const void *underlay;    // or NULL: pixels that the queue puts in place of the picture's
    size_t active_areas;     // the octree nodes that the frame was taken from
    atomic_bool cancelled;   // any thread may set it

    // Outputs.
    bool drawn;  // false if it was cancelled, or memory ran out
    Image image; // with straight alpha; it may have no pixels if the destination is TO_NOWHERE
    // For the window, the picture may stay on the GPU. It is then in this reference-counted
    // texture, and the image is a clear one of the same size, for the overlay.
    struct SharedTexture *shared_texture;
    DrawStats stats;

    // The renderer's state.
    double submitted_at;
    void *fence; // a GLsync while the GPU has the job, and otherwise NULL

    // A queue's callbacks. `prepare` sets the inputs when the job starts, so that it shows
    // the newest state, and is false if it cannot be drawn.
    bool (*prepare)(struct RenderJob *job);
    void (*done)(struct RenderJob *job);

    // The queue's state.
    ListNode link;
    _Atomic JobStage stage; // its render thread advances it
    int thread;
    double started_at;
    bool overlapped; // another job ran at the same time
    bool exclusive;  // it found no memory beside other jobs, so it waits for them
} RenderJob;

static inline bool render_job_is_translucent(const RenderJob *job) {
    return job->drawing.frame->setting.background < COLOR_ALPHA;
}

static inline void render_job_release_outputs(RenderJob *job) {
    image_finish(&job->image);
    mem_release(job->shared_texture);
    job->image = (Image){0};
    job->shared_texture = NULL;
    job->drawn = false;
}

// Releases what its inputs and its outputs refer to. Its options stay, so it can be prepared again.
static inline void render_job_clear(RenderJob *job) {
    mem_release(job->drawing.frame);
    mem_release(job->drawing.field);
    mem_release(job->overlay);
    job->drawing.frame = NULL;
    job->drawing.field = NULL;
    job->overlay = NULL;
    render_job_release_outputs(job);
}
