#include "server/live/camera.h"

#include "base/platform/clock.h"
#include "server/methods/changes.h"
#include "server/scene/fit.h"
#include "server/scene/follow.h"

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

static Camera automatic_camera(World *world, int width, int height) {
    Scene *scene = &world->scene;
    Stage *stage = &scene->stage;
    if (scene_keep_in_view(scene, &stage->camera, stage->camera_fitted, scene->width,
                           scene->height)) {
        stage->camera_fitted = true;
        if (world->recorder)
            recorder_add_camera(world->recorder, scene, RECORD_REFIT);
    }
    Camera camera = stage->camera;
    if (width * scene->height < height * scene->width) // a narrower picture may need more room
        scene_keep_in_view(scene, &camera, true, width, height);
    return camera;
}

Camera world_camera(World *world, int width, int height) {
    const Stage *stage = &world->scene.stage;
    Camera camera = stage->camera_set ? stage->camera : automatic_camera(world, width, height);
    if (stage->camera_set)
        widen(&camera, stage->aspect, width, height);
    scene_follow(&world->scene, &camera);
    return camera;
}

static void note_move(World *world) {
    world->version++;
    world->viewpoint.moves++;
    world->viewpoint.moved_at = seconds_now();
}

static void move_camera(World *world, const Camera *camera, double aspect) {
    Stage *stage = &world->scene.stage;
    if (!camera_valid(camera))
        return;
    follow_end_if_expired(&world->scene);
    stage->camera = *camera;
    stage->camera_set = true;
    stage->aspect = aspect;
    note_move(world);
    if (world->player)
        player_take_camera(world->player, false);
    if (world->recorder)
        recorder_add_camera(world->recorder, &world->scene, RECORD_CALL);
}

void world_move_camera(World *world, const Camera *camera) {
    move_camera(world, camera, 0);
}

void world_fit_camera(World *world, int width, int height) {
    Camera camera = world_camera(world, width, height);
    scene_fit(&world->scene, &camera, width, height);
    move_camera(world, &camera, fitted_aspect(&world->scene, &camera, width, height));
}

void world_restore_camera(World *world) {
    const Viewpoint *viewpoint = &world->viewpoint;
    Scene *scene = &world->scene;
    if (viewpoint->has_home) {
        move_camera(world, &viewpoint->home, viewpoint->home_aspect);
    } else if (world->player) {
        player_release_camera(world->player);
        note_move(world);
    } else {
        Camera first = stage_default(0).camera;
        bool fitted = scene_keep_in_view(scene, &first, false, scene->width, scene->height);
        world_move_camera(world, &first);
        scene->stage.camera_set = false;
        scene->stage.camera_fitted = fitted;
    }
    // The automatic camera is not announced, but a subscriber has heard of the one that it
    // replaces.
    if (!scene->stage.camera_set && events_heard(world->events, EVENT_CAMERA)) {
        Writer payload = {.vital = true};
        write_camera(&payload, &scene->stage.camera);
        events_post(world->events, EVENT_CAMERA, &payload);
    }
}

void world_note_program_camera(World *world, const Arg *args) {
    Scene *scene = &world->scene;
    Viewpoint *viewpoint = &world->viewpoint;
    if (arg_int(&args[CAMERA_FIT]))
        scene->stage.aspect =
            fitted_aspect(scene, &scene->stage.camera, scene->width, scene->height);
    viewpoint->home = scene->stage.camera;
    viewpoint->home_aspect = scene->stage.aspect;
    viewpoint->has_home = scene->stage.camera_set;
    if (world->player)
        player_take_camera(world->player, arg_sent(&args[CAMERA_FOLLOW]));
}

void world_announce_camera(World *world) {
    const Stage *stage = &world->scene.stage;
    if (!events_heard(world->events, EVENT_CAMERA))
        return;
    if (stage->camera_set && !camera_equal(&stage->camera, &world->viewpoint.announced)) {
        Writer payload = {.vital = true};
        write_camera(&payload, &stage->camera);
        events_post(world->events, EVENT_CAMERA, &payload);
    }
    world->viewpoint.announced = stage->camera;
}
