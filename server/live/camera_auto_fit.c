// When the automatic cameras store a refit (see scene/camera_fit.h): before a call that replaces
// what may have been a finished frame, and on a timer while a scene that moves by itself is
// watched or recorded. A token bucket holds the cost to a small share of that of the calls.
#include "server/live/live_scene.h"

#include "server/methods/dispatch.h"
#include "server/scene/camera_fit.h"

// Refits may take one part in COST_RATIO of the work, after a burst of MAX_CREDIT. A step mark
// stands for a simulation's work, and pays for the refit of a small scene.
enum { COST_RATIO = 64, MAX_CREDIT = 1 << 21, CALL_COST = 256, ROW_COST = 4, STEP_COST = 1 << 18 };

void auto_camera_init(AutoCamera *auto_camera) {
    *auto_camera = (AutoCamera){.credit = MAX_CREDIT, .due = INFINITY};
}

void auto_camera_start_timer(LiveScene *live) {
    AutoCamera *auto_camera = &live->auto_camera;
    if (auto_camera->due == INFINITY && live->scene.settings.clock.rate != 0 && !live->player)
        auto_camera->due = live->scene.wall +
                           fmax(REFIT_SECONDS, (double)auto_camera->last_cost * COST_RATIO * 1e-9);
}

static bool any_automatic(const LiveScene *live) {
    const ListNode *all = &live->participants.all;
    bool any = !live->scene.settings.camera_set;
    for (const ListNode *link = all->next; !any && link != all; link = link->next) {
        const Viewport *viewport = &CONTAINER(link, Participant, link)->viewport;
        any = viewport->detached && !viewport->own.set;
    }
    return any;
}

// Finds the scene's extent, and returns what that costs when it is not cached.
static int64_t measure(Scene *scene) {
    scene_extent(scene);
    size_t unsummarized = MIN(scene->sprite_count, BLOCK_ROWS); // a small edit leaves one chunk so
    return (int64_t)(REFIT_COST + unsummarized * ROW_COST +
                     scene->node_ids.count * REFIT_OBJECT_COST +
                     scene->sprite_count / BLOCK_ROWS * REFIT_OBJECT_COST +
                     scene->extent.rows_read * REFIT_MOVING_ROW_COST);
}

static size_t call_cost(const Call *call) {
    if (call->error.code)
        return 0;
    size_t cost = call->method == METHOD_STEP ? STEP_COST : CALL_COST;
    for (size_t i = 0; i < call->inner_count; i++)
        cost += call_cost(&call->inner[i]);
    const Arg *sprites = METHODS[call->method].edits ? &call->args[EDIT_SPRITES] : NULL;
    if (sprites && arg_given(sprites) && arg_given(&sprites->keys[COLUMN_POSITION]))
        cost += sprites->keys[COLUMN_POSITION].array.shape[0] * ROW_COST;
    return cost;
}

static void refit_scene(LiveScene *live) {
    if (scene_refit(&live->scene) && live->recorder)
        recorder_add_camera_outcome(live->recorder, &live->scene, RECORD_REFIT);
}

static void refit_all(LiveScene *live) {
    LIST_EACH(link, &live->participants.all)
        viewport_refit(&CONTAINER(link, Participant, link)->viewport, &live->scene);
    refit_scene(live);
}

// A call that only adds or restyles objects is taken to be still building its frame.
static bool ends_frame(const Scene *scene, const Call *call) {
    if (!call_has_effect(call))
        return false;
    switch (call->method) {
    case METHOD_BATCH:
        for (size_t i = 0; i < call->inner_count; i++)
            if (ends_frame(scene, &call->inner[i]))
                return true;
        return false;
    case METHOD_CREATE:
        return scene_find(scene, call->args[EDIT_ID].text);
    case METHOD_UPDATE:
        return arg_given(&call->args[EDIT_SPRITES]) || arg_given(&call->args[EDIT_TRANSFORM]);
    case METHOD_CLOCK:
        return arg_sent(&call->args[CLOCK_TIME]);
    default:
        return call->method == METHOD_APPEND || call->method == METHOD_REMOVE ||
               call->method == METHOD_CLEAR || call->method == METHOD_STEP;
    }
}

void auto_camera_before_call(LiveScene *live, const Call *call) {
    AutoCamera *auto_camera = &live->auto_camera;
    if (!any_automatic(live))
        return;
    // It starts from the camera that is on screen, which a replay at another size cannot work out.
    if (call->method == METHOD_CAMERA) {
        if (call_has_effect(call))
            refit_scene(live);
        return;
    }
    bool whole = !auto_camera->after_removal || call->method == METHOD_STEP;
    auto_camera->after_removal = call->method == METHOD_REMOVE;
    auto_camera->credit += (int64_t)(call_cost(call) / COST_RATIO);
    auto_camera->credit = MIN(auto_camera->credit, MAX_CREDIT);
    if (auto_camera->credit < 0 || !whole || !ends_frame(&live->scene, call))
        return;
    auto_camera->credit -= auto_camera->last_cost = measure(&live->scene);
    refit_all(live);
}

void auto_camera_refit_if_due(LiveScene *live) {
    Scene *scene = &live->scene;
    if (scene->wall < live->auto_camera.due)
        return;
    live->auto_camera.due = INFINITY;
    if (scene->settings.clock.rate == 0 || !any_automatic(live))
        return;
    live->auto_camera.last_cost = measure(scene);
    if (!scene->extent.animated)
        return;
    auto_camera_start_timer(live);
    refit_all(live);
}
