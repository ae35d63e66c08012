#include "server/live/camera.h"

#include "base/platform/clock.h"
#include "server/methods/dispatch.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

// What a fit leaves beside the scene.
#define SIDE_ROOM 1.05

// Shows as much from side to side as a picture whose width is `aspect` times its height.
static void widen(Camera *camera, double aspect, int width, int height) {
    double factor = aspect * height / width;
    if (factor <= 1 + 1e-9 || camera->has_rect) // a rect is always shown whole
        return;
    Camera wider = *camera;
    wider.height *= factor;
    wider.fov = fmin(atan(tan(camera->fov * PI / 360) * factor) * 360 / PI, 170);
    *camera = camera_valid(&wider) ? wider : *camera;
}

// The narrowest shape of picture in which a camera that was just fitted shows all that it framed.
static double fitted_aspect(Scene *scene, const Camera *camera, int width, int height) {
    Bounds bounds = scene_fit_bounds(scene);
    View view;
    view_init(&view, camera, width, height);
    double half = 0;
    for (int i = 0; i < 8 && !box_empty(&bounds.box); i++) {
        double corner[3];
        box_corner(&bounds.box, i, corner);
        view_from_world(&view, corner, corner);
        half = fmax(half, fabs(corner[0]) * view.focal / (view.orthographic ? 1 : corner[2]));
    }
    return fmin(2 * (half * SIDE_ROOM + bounds.pixels), width) / height;
}

static Camera automatic_camera(LiveScene *live, int width, int height) {
    Scene *scene = &live->scene;
    SceneSettings *settings = &scene->settings;
    if (scene_keep_in_view(scene, &settings->camera, settings->camera_fitted, scene->width,
                           scene->height)) {
        settings->camera_fitted = true;
        if (live->recorder)
            recorder_add_camera(live->recorder, scene, RECORD_REFIT);
    }
    Camera camera = settings->camera;
    if (width * scene->height < height * scene->width) // a narrower picture may need more room
        scene_keep_in_view(scene, &camera, true, width, height);
    return camera;
}

Camera live_camera(LiveScene *live, int width, int height) {
    const SceneSettings *settings = &live->scene.settings;
    Camera camera = settings->camera_set ? settings->camera : automatic_camera(live, width, height);
    if (settings->camera_set)
        widen(&camera, settings->aspect, width, height);
    scene_follow(&live->scene, &camera);
    return camera;
}

static void note_move(LiveScene *live) {
    live->version++;
    live->viewpoint.moves++;
    live->viewpoint.moved_at = seconds_now();
}

static void move_camera(LiveScene *live, const Camera *camera, double aspect) {
    SceneSettings *settings = &live->scene.settings;
    if (!camera_valid(camera))
        return;
    follow_end_if_expired(&live->scene);
    settings->camera = *camera;
    settings->camera_set = true;
    settings->aspect = aspect;
    note_move(live);
    if (live->player)
        player_take_camera(live->player, false);
    if (live->recorder)
        recorder_add_camera(live->recorder, &live->scene, RECORD_CALL);
}

void live_move_camera(LiveScene *live, const Camera *camera) {
    move_camera(live, camera, 0);
}

void live_fit_camera(LiveScene *live, int width, int height) {
    Camera camera = live_camera(live, width, height);
    scene_fit(&live->scene, &camera, width, height);
    move_camera(live, &camera, fitted_aspect(&live->scene, &camera, width, height));
}

void live_restore_camera(LiveScene *live) {
    const Viewpoint *viewpoint = &live->viewpoint;
    Scene *scene = &live->scene;
    if (viewpoint->has_home) {
        move_camera(live, &viewpoint->home, viewpoint->home_aspect);
    } else if (live->player) {
        player_release_camera(live->player);
        note_move(live);
    } else {
        Camera first = settings_default(0).camera;
        bool fitted = scene_keep_in_view(scene, &first, false, scene->width, scene->height);
        live_move_camera(live, &first);
        scene->settings.camera_set = false;
        scene->settings.camera_fitted = fitted;
    }
    // The automatic camera is not announced, but a subscriber has heard of the one that it
    // replaces.
    if (!scene->settings.camera_set && events_heard(live->events, EVENT_CAMERA)) {
        MsgpackWriter payload = {.vital = true};
        write_camera(&payload, &scene->settings.camera);
        events_post(live->events, EVENT_CAMERA, &payload);
    }
}

void live_note_program_camera(LiveScene *live, const Arg *args) {
    Scene *scene = &live->scene;
    Viewpoint *viewpoint = &live->viewpoint;
    if (arg_int(&args[CAMERA_FIT]))
        scene->settings.aspect =
            fitted_aspect(scene, &scene->settings.camera, scene->width, scene->height);
    viewpoint->home = scene->settings.camera;
    viewpoint->home_aspect = scene->settings.aspect;
    viewpoint->has_home = scene->settings.camera_set;
    if (live->player)
        player_take_camera(live->player, arg_sent(&args[CAMERA_FOLLOW]));
}

void live_announce_camera(LiveScene *live) {
    const SceneSettings *settings = &live->scene.settings;
    if (!events_heard(live->events, EVENT_CAMERA))
        return;
    if (settings->camera_set && !camera_equal(&settings->camera, &live->viewpoint.announced)) {
        MsgpackWriter payload = {.vital = true};
        write_camera(&payload, &settings->camera);
        events_post(live->events, EVENT_CAMERA, &payload);
    }
    live->viewpoint.announced = settings->camera;
}
