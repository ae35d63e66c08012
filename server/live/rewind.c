#include "server/live/rewind.h"

#include "base/platform/clock.h"
#include "server/scene/camera_follow.h"

void past_scene_refresh(Scene *past, Scene *present) {
    SceneSettings *settings = &past->settings;
    const SceneSettings *now = &present->settings;
    past->width = present->width;
    past->height = present->height;
    const Viewport viewport = viewport_of_scene(present);
    settings->camera = now->camera_set ? now->camera : viewport_camera(&viewport, present);
    settings->camera_set = true;
    settings->aspect = now->aspect;
    // Rows may have been numbered anew since, so a sprite that was followed then keeps its row.
    if (!now->followed || !settings->followed || !text_equal(*now->followed, *settings->followed))
        follow_set(settings, mem_retain(now->followed), now->followed_row);
}

static void past_scene_finish(void *scene) {
    scene_finish(scene);
}

// Takes over the state, which is NULL if memory ran out.
static Scene *past_scene_of(const SceneState *state, Scene *present, Error *error) {
    Scene *past = state ? mem_object(sizeof *past, past_scene_finish) : NULL;
    if (past)
        scene_init(past, present->width, present->height, 0);
    const bool ok = past && scene_restore(past, state);
    mem_release(state);
    if (ok) {
        past_scene_refresh(past, present);
        return past;
    }
    mem_release(past);
    error_set_no_memory(error);
    return NULL;
}

Scene *past_scene_at(LiveScene *live, double step, Error *error) {
    const SceneState *state = history_state(&live->history, step, error);
    return state ? past_scene_of(state, &live->scene, error) : NULL;
}

static void show(Rewind *rewind, Scene *past, bool scrubbed) {
    rewind->version += past || rewind->past;
    mem_release(rewind->past);
    rewind->past = past;
    rewind->scrubbed = scrubbed;
    rewind->playing &= scrubbed;
    rewind->due = seconds_now() + STEP_SECONDS / (rewind->rate > 0 ? rewind->rate : 1);
}

void rewind_to_present(Rewind *rewind) {
    show(rewind, NULL, false);
}

bool rewind_pause(Rewind *rewind, LiveScene *live, Error *error) {
    rewind->version += rewind->playing;
    rewind->playing = false;
    if (!rewind->past)
        show(rewind, past_scene_of(scene_state(&live->scene), &live->scene, error), false);
    return rewind->past;
}

bool rewind_seek(Rewind *rewind, LiveScene *live, double step, Error *error) {
    const double shown = (double)rewind_scene(rewind, live)->settings.steps - 1;
    const double before = history_nearest(&live->history, step, false);
    const double after = history_nearest(&live->history, step, true);
    double nearest = isnan(after) || step - before <= after - step ? before : after;
    if (nearest == shown && fabs(step - shown) == 1)
        nearest = step < shown ? fmin(before, shown) : fmax(after, shown);
    if (isnan(nearest) || (nearest == shown && rewind->scrubbed))
        return true;
    Scene *past = past_scene_at(live, nearest, error);
    if (past)
        show(rewind, past, true);
    return past;
}

void rewind_play(Rewind *rewind) {
    if (!rewind->scrubbed)
        rewind_to_present(rewind);
    rewind->version += rewind->playing != rewind->scrubbed;
    rewind->playing = rewind->scrubbed;
}

double rewind_poll(Rewind *rewind, LiveScene *live) {
    if (rewind->playing && seconds_now() >= rewind->due) {
        const double next =
            history_nearest(&live->history, (double)rewind->past->settings.steps, true);
        if (isnan(next) || !rewind_seek(rewind, live, next, &(Error){0}))
            rewind_to_present(rewind);
    }
    return rewind->playing ? fmax(rewind->due - seconds_now(), 0) : INFINITY;
}
