#include "server/live/camera_moves.h"

#include "base/platform/clock.h"
#include "server/methods/dispatch.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

static void note_move(CameraMotion *motion) {
    motion->moves++;
    motion->moved_at = seconds_now();
}

static void post_camera(LiveScene *live, const Camera *camera) {
    MsgpackWriter payload = {.over_budget = true};
    write_camera(&payload, camera);
    events_post(live->events, EVENT_CAMERA, &payload);
}

// The caller then changes the scene's camera.
static void begin_scene_move(LiveScene *live, const Participant *participant) {
    participants_before_move(&live->participants, participant, &live->scene);
    note_move(&live->camera_motion);
    live->version++;
    live->left_home = true;
}

// The automatic camera is not announced, but a subscriber has heard of the one that it replaces.
static void post_if_automatic(LiveScene *live) {
    if (live->scene.settings.camera_set || !events_have_subscriber(live->events, EVENT_CAMERA))
        return;
    Viewport viewport = viewport_of_scene(&live->scene);
    Camera camera = viewport_camera(&viewport, &live->scene);
    post_camera(live, &camera);
}

static void move_scene_camera(LiveScene *live, const Participant *participant,
                              const CameraSetting *setting) {
    Scene *scene = &live->scene;
    SceneSettings *settings = &scene->settings;
    begin_scene_move(live, participant);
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
    post_if_automatic(live);
}

static void move_own_camera(LiveScene *live, Participant *participant,
                            const CameraSetting *setting) {
    participants_follow(&live->participants, participant, false);
    viewport_set_camera(&participant->viewport, &live->scene, setting);
    viewport_refit(&participant->viewport, &live->scene);
    note_move(&participant->viewport.motion);
    participant->viewport.version++;
}

static void move_camera(LiveScene *live, Participant *participant, CameraSetting setting) {
    if (!camera_valid(&setting.camera))
        return;
    if (participant_role(&live->participants, participant) == ROLE_LEADER &&
        !(participant->in_past && participant_has_joined(participant)))
        move_scene_camera(live, participant, &setting);
    else
        move_own_camera(live, participant, &setting);
    if (!setting.set)
        auto_camera_start_timer(live);
}

void live_move_camera(LiveScene *live, Participant *participant, const Camera *camera) {
    move_camera(live, participant, (CameraSetting){.camera = *camera, .set = true});
}

void live_fit_camera(LiveScene *live, Participant *participant, Scene *shown) {
    move_camera(live, participant, viewport_fitted(&participant->viewport, shown));
}

static void restore_recorded_camera(LiveScene *live, Participant *participant) {
    if (participant_role(&live->participants, participant) == ROLE_LEADER) {
        begin_scene_move(live, participant);
        player_release_camera(live->player);
        post_if_automatic(live);
    } else if (live->player->own_camera) {
        move_camera(live, participant, camera_setting_of(&live->player->recorded));
    } else {
        viewport_attach(&participant->viewport);
    }
}

void live_restore_camera(LiveScene *live, Participant *participant) {
    if (live->home.set)
        move_camera(live, participant, live->home);
    else if (live->player)
        restore_recorded_camera(live, participant);
    else
        move_camera(live, participant, (CameraSetting){.camera = settings_default(0).camera});
}

void live_take_lead(LiveScene *live, Participant *participant) {
    Viewport *viewport = &participant->viewport;
    participants_set_leader(&live->participants, participant);
    if (!viewport->detached)
        return;
    viewport_detach(viewport, &live->scene); // brings it up to where a followed sprite is
    move_camera(live, participant, viewport->own);
}

// What the call would have made of the program's own view. False if it needed a user's.
static bool apply_to_home(Scene *scene, const Call *call, Camera *home) {
    for (size_t i = 0; i < call->inner_count; i++)
        if (!apply_to_home(scene, &call->inner[i], home))
            return false;
    return call->method != METHOD_CAMERA || !call_has_effect(call) ||
           camera_from_args(scene, call->args, scene->width, scene->height, home, &(Error){0});
}

void live_on_camera_call(LiveScene *live, const Call *call, const Arg *args) {
    Scene *scene = &live->scene;
    Camera home = live->home.set ? live->home.camera : settings_default(0).camera;
    if (live->left_home && !live->home.set)
        scene_keep_in_view(scene, &home, false, scene->width, scene->height);
    live->home = camera_setting_of(&scene->settings);
    if (live->left_home && live->home.set && apply_to_home(scene, call, &home))
        live->home.camera = home;
    live->left_home = live->home.set && !camera_equal(&live->home.camera, &scene->settings.camera);
    participants_attach_all(&live->participants);
    if (live->player)
        player_take_camera(live->player, arg_sent(&args[CAMERA_FOLLOW]));
}

void live_announce_camera(LiveScene *live) {
    const SceneSettings *settings = &live->scene.settings;
    if (!events_have_subscriber(live->events, EVENT_CAMERA))
        return;
    if (settings->camera_set && !camera_equal(&settings->camera, &live->announced))
        post_camera(live, &settings->camera);
    live->announced = settings->camera;
}
