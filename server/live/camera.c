#include "server/live/camera.h"

#include "base/platform/clock.h"
#include "server/methods/dispatch.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

static void note_move(CameraMotion *motion) {
    motion->moves++;
    motion->moved_at = seconds_now();
}

static void post_camera(LiveScene *live, const Camera *camera) {
    MsgpackWriter payload = {.vital = true};
    write_camera(&payload, camera);
    events_post(live->events, EVENT_CAMERA, &payload);
}

// The caller then changes the scene's camera.
static void begin_scene_move(LiveScene *live, const Person *person) {
    people_before_move(&live->people, person, &live->scene);
    note_move(&live->camera_motion);
    live->version++;
}

// The automatic camera is not announced, but a subscriber has heard of the one that it replaces.
static void announce_if_automatic(LiveScene *live) {
    if (live->scene.settings.camera_set || !events_heard(live->events, EVENT_CAMERA))
        return;
    Viewport viewport = viewport_of_scene(&live->scene);
    Camera camera = viewport_camera(&viewport, &live->scene);
    post_camera(live, &camera);
}

static void move_scene_camera(LiveScene *live, const Person *person, const CameraSetting *setting) {
    Scene *scene = &live->scene;
    SceneSettings *settings = &scene->settings;
    begin_scene_move(live, person);
    follow_end_if_expired(scene);
    settings->camera = setting->camera;
    settings->camera_set = true;
    settings->aspect = setting->aspect;
    if (!setting->set) {
        scene_resume_automatic(scene);
        scene_refit(scene);
    }
    if (live->player)
        player_take_camera(live->player, false);
    if (live->recorder)
        recorder_add_camera(live->recorder, scene, setting->set ? RECORD_CALL : RECORD_REFIT);
    announce_if_automatic(live);
}

static void move_own_camera(LiveScene *live, Person *person, const CameraSetting *setting) {
    people_follow(&live->people, person, false);
    viewport_set_camera(&person->viewport, &live->scene, setting);
    viewport_refit(&person->viewport, &live->scene);
    note_move(&person->viewport.motion);
    person->viewport.version++;
}

static void move_camera(LiveScene *live, Person *person, CameraSetting setting) {
    if (!camera_valid(&setting.camera))
        return;
    if (person_role(&live->people, person) == ROLE_LEADER)
        move_scene_camera(live, person, &setting);
    else
        move_own_camera(live, person, &setting);
    if (!setting.set && !live->player)
        auto_camera_start_timer(&live->auto_camera, &live->scene);
}

void live_move_camera(LiveScene *live, Person *person, const Camera *camera) {
    move_camera(live, person, (CameraSetting){.camera = *camera, .set = true});
}

void live_fit_camera(LiveScene *live, Person *person) {
    move_camera(live, person, viewport_fitted(&person->viewport, &live->scene));
}

static void restore_recorded_camera(LiveScene *live, Person *person) {
    if (person_role(&live->people, person) == ROLE_LEADER) {
        begin_scene_move(live, person);
        player_release_camera(live->player);
        announce_if_automatic(live);
    } else if (live->player->own_camera) {
        move_camera(live, person, camera_setting_of(&live->player->recorded));
    } else {
        viewport_attach(&person->viewport);
    }
}

void live_restore_camera(LiveScene *live, Person *person) {
    if (live->home.set)
        move_camera(live, person, live->home);
    else if (live->player)
        restore_recorded_camera(live, person);
    else
        move_camera(live, person, (CameraSetting){.camera = settings_default(0).camera});
}

void live_take_lead(LiveScene *live, Person *person) {
    Viewport *viewport = &person->viewport;
    people_set_leader(&live->people, person);
    if (!viewport->detached)
        return;
    viewport_detach(viewport, &live->scene); // brings it up to where a followed sprite is
    move_camera(live, person, viewport->own);
}

void live_note_program_camera(LiveScene *live, const Arg *args) {
    Scene *scene = &live->scene;
    if (arg_int(&args[CAMERA_FIT]))
        scene->settings.aspect =
            fitted_aspect(scene, &scene->settings.camera, scene->width, scene->height);
    live->home = camera_setting_of(&scene->settings);
    people_attach_all(&live->people);
    if (live->player)
        player_take_camera(live->player, arg_sent(&args[CAMERA_FOLLOW]));
}

void live_announce_camera(LiveScene *live) {
    const SceneSettings *settings = &live->scene.settings;
    if (!events_heard(live->events, EVENT_CAMERA))
        return;
    if (settings->camera_set && !camera_equal(&settings->camera, &live->announced))
        post_camera(live, &settings->camera);
    live->announced = settings->camera;
}
