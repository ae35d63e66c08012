// Applies and records each call that changes the scene.
#include "server/live/camera_moves.h"
#include "server/methods/dispatch.h"

// While a recording plays, a client may only change how it is seen.
static void check_playback(Player *player, Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        check_playback(player, &call->inner[i]);
    bool sets_timeline = call->method == METHOD_TIMELINE && !call->error.code;
    if ((!call_has_effect(call) && !sets_timeline) || call->method == METHOD_BATCH ||
        call->method == METHOD_CAMERA)
        return;
    if (call->method != METHOD_VIEW)
        error_set(
            &call->error, ERROR_UNSUPPORTED,
            "this server is playing a recording, so only camera, view and playback change it");
    for (int key = 0; !call->error.code && key < VIEW_COUNT; key++)
        player->own_view |= (unsigned)arg_sent(&call->args[key]) << key;
}

// The last that set the camera, or NULL.
static const Call *camera_call(const Call *call) {
    for (size_t i = call->inner_count; i--;)
        if (camera_call(&call->inner[i]))
            return &call->inner[i];
    return call->method == METHOD_CAMERA && call_has_effect(call) ? call : NULL;
}

static bool has_fit(const Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        if (has_fit(&call->inner[i]))
            return true;
    return call->method == METHOD_CAMERA && !call->error.code && arg_int(&call->args[CAMERA_FIT]);
}

static bool comes_from_rect(const Camera *camera) {
    return camera->rect_projection || camera->rect_flip_y;
}

void live_apply(LiveScene *live, Call *call, const Incoming *incoming, MsgpackWriter *result) {
    Scene *scene = &live->scene;
    if (live->player)
        check_playback(live->player, call);
    else
        auto_camera_before_call(live, call);
    Timestamp moment = {scene->wall, scene->time, 0};
    const uint64_t steps = scene->settings.steps;
    bool was_flat = comes_from_rect(&scene->settings.camera),
         was_automatic = !scene->settings.camera_set;
    change_apply(scene, call, result);
    auto_camera_start_timer(live);
    const Call *camera = camera_call(call);
    if (camera)
        live_on_camera_call(live, call, camera->args);
    if (!live->recorder)
        return;
    // A recording does not hold the frame's later sizes, so it gets the outcome of what needs them.
    const Camera *now = &scene->settings.camera;
    bool batch = call->method == METHOD_BATCH;
    bool by_size = camera && (has_fit(call) || (batch && was_automatic && !now->has_rect) ||
                              ((was_flat || comes_from_rect(now)) && !now->has_rect));
    moment.steps = scene->settings.steps > steps ? scene->settings.steps : 0;
    if (by_size && batch)
        recorder_add_batch_with_camera(live->recorder, moment, call, scene);
    else
        recorder_add_call(live->recorder, moment, call,
                          (Text){(const char *)incoming->data, incoming->size}, incoming->block);
    if (by_size && !batch)
        recorder_add_camera_outcome(live->recorder, scene, RECORD_CALL);
    recorder_add_keyframe_if_due(live->recorder, scene);
}
