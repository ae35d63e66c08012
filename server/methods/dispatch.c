#include "server/methods/dispatch.h"

#include "server/methods/elements.h"
#include "server/methods/multipart.h"
#include "server/methods/row_keys.h"
#include "server/scene/camera_follow.h"

static CHANGE(change_clear) {
    (void)args, (void)result, (void)error;
    scene_clear(scene);
    return true;
}

// A timeline is its client's, and no part of the scene.
static CHANGE(change_nothing) {
    (void)scene, (void)args, (void)result, (void)error;
    return true;
}

static const Change CHANGES[METHOD_COUNT] = {
    [METHOD_CREATE] = change_create,    [METHOD_UPDATE] = change_update,
    [METHOD_APPEND] = change_append,    [METHOD_ANIMATE] = change_animate,
    [METHOD_REMOVE] = change_remove,    [METHOD_CLEAR] = change_clear,
    [METHOD_TEXTURE] = change_texture,  [METHOD_CAMERA] = change_camera,
    [METHOD_VIEW] = change_view,        [METHOD_CLOCK] = change_clock,
    [METHOD_STEP] = change_step,        [METHOD_CONTROL] = change_control,
    [METHOD_TIMELINE] = change_nothing, [METHOD_MESH] = change_mesh,
    [METHOD_SAMPLES] = change_samples,
};

static bool prepare_edit(Call *call, const Source *source) {
    Arg *args = call->args;
    Error *error = &call->error;
    return prepare_sprites(&args[EDIT_SPRITES], source, error) &&
           prepare_data(&args[EDIT_DATA], source, error) &&
           prepare_style(&args[EDIT_STYLE], source, error) &&
           prepare_elements(args, source, error) &&
           prepare_history(&args[EDIT_HISTORY], source, error) &&
           prepare_indices(&args[EDIT_INDICES], source, error) &&
           prepare_data_column(&args[EDIT_KEYS], "keys", source, error);
}

static void prepare(Call *call, Source source) {
    if (call->error.code)
        return;
    source.updates = call->method == METHOD_UPDATE;
    if (METHODS[call->method].edits) {
        prepare_edit(call, &source);
    } else if (call->method == METHOD_REMOVE) {
        bool before = mem_allow_over_budget(true);
        if (prepare_indices(&call->args[REMOVE_INDICES], &source, &call->error))
            prepare_data_column(&call->args[REMOVE_KEYS], "keys", &source, &call->error);
        mem_allow_over_budget(before);
    } else if (call->method == METHOD_TEXTURE) {
        prepare_texture(call->args, &source, &call->error);
    } else if (call->method == METHOD_MESH) {
        prepare_mesh(call->args, &source, &call->error);
    } else if (call->method == METHOD_SAMPLES) {
        prepare_samples(call->args, &source, &call->error);
    } else if (call->method == METHOD_VIEW) {
        prepare_view(call->args, &source, &call->error);
    }
    for (size_t i = 0; i < call->inner_count; i++)
        prepare(&call->inner[i], source);
}

void change_prepare(Call *call, Arena *arena, const void *bytes, size_t size) {
    prepare(call, (Source){arena, bytes, size, call->early_stats, .for_mirror = false});
}

void change_prepare_for_mirror(Call *call, Arena *arena, const void *bytes, size_t size) {
    prepare(call, (Source){arena, bytes, size, .for_mirror = true});
}

bool change_is_slow(const Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        if (change_is_slow(&call->inner[i]))
            return true;
    return call->method == METHOD_TEXTURE && !call->error.code &&
           arg_given(&call->args[TEXTURE_IMAGE]);
}

bool call_has_effect(const Call *call) {
    if (call->error.code || call->method == METHOD_TIMELINE || call_is_early_part(call))
        return false;
    if (call->method == METHOD_CLOCK)
        return arg_sent(&call->args[CLOCK_TIME]) || arg_sent(&call->args[CLOCK_RATE]) ||
               arg_given(&call->args[CLOCK_LEAST_STEP]);
    return call->method != METHOD_CAMERA || camera_call_sets(call->args);
}

static void apply_batch(Scene *scene, Call *batch, MsgpackWriter *result) {
    enum { CALLS_AHEAD = 4 };
    MsgpackWriter own = {0};
    for (size_t i = 0; i < batch->inner_count; i++) {
        Call *call = &batch->inner[i];
        const Call *coming = &batch->inner[MIN(i + CALLS_AHEAD, batch->inner_count - 1)];
        if (!coming->error.code && METHODS[coming->method].edits)
            scene_prefetch_object(scene, coming->args[EDIT_ID].text);
        change_apply(scene, call, result ? &own : NULL);
        if (!result)
            continue;
        // What has been applied must be answered. The decoded calls took more memory than this.
        bool before = mem_allow_over_budget(true);
        write_array(result, 2);
        write_error(result, &call->error, NULL);
        if (own.size)
            write_writer(result, &own);
        else
            write_nil(result);
        writer_reset(&own);
        mem_allow_over_budget(before);
    }
    writer_finish(&own);
}

static bool may_touch_followed(const Scene *scene, const Call *call) {
    const Text *id = scene->settings.followed;
    if (id && METHODS[call->method].edits)
        return text_equal(*id, call->args[EDIT_ID].text);
    bool by_id = call->method == METHOD_REMOVE && arg_given(&call->args[REMOVE_ID]);
    if (id && by_id)
        return text_equal(*id, call->args[REMOVE_ID].text);
    return id && (call->method == METHOD_REMOVE || call->method == METHOD_CLEAR);
}

// To the method, `keys` are the `indices` of their rows.
static void apply_by_keys(Scene *scene, Call *call, int id, int keys, int indices) {
    Arg *args = call->args;
    if (!arg_given(&args[id])) {
        error_set(&call->error, ERROR_INVALID_ARGUMENT, "keys: they go only with id");
        return;
    }
    Node *node = find_node(scene, "id", args[id].text, &call->error);
    if (!node || !keys_to_indices(node, &args[keys], &args[indices], &call->error))
        return;
    CHANGES[call->method](scene, args, NULL, &call->error);
    mem_release(args[indices].prepared);
    args[indices] = (Arg){0};
}

static void apply_one(Scene *scene, Call *call, MsgpackWriter *result) {
    Camera before;
    bool touches = may_touch_followed(scene, call);
    if (touches) {
        before = scene->settings.camera;
        scene_follow(scene, &before);
    }
    const Arg *args = call->args;
    if (METHODS[call->method].edits && arg_given(&args[EDIT_KEYS]))
        apply_by_keys(scene, call, EDIT_ID, EDIT_KEYS, EDIT_INDICES);
    else if (call->method == METHOD_REMOVE && arg_given(&args[REMOVE_KEYS]))
        apply_by_keys(scene, call, REMOVE_ID, REMOVE_KEYS, REMOVE_INDICES);
    else
        CHANGES[call->method](scene, args, result, &call->error);
    if (touches && !call->error.code)
        follow_update(scene, &before);
    scene->version += call_has_effect(call);
}

bool change_apply(Scene *scene, Call *call, MsgpackWriter *result) {
    enum { LONGEST_RESULT = 1024 };
    if (call->error.code || call_is_early_part(call))
        return !call->error.code;
    if (call_is_stray_part(call))
        return INVALID(&call->error, "part: a batch cannot hold one, unless it has `part` too");
    bool before = mem_allow_over_budget(true);
    bool ready = !result || DYN_ARRAY_RESERVE(&result->bytes, LONGEST_RESULT);
    mem_allow_over_budget(before || call->method == METHOD_REMOVE);
    if (!ready) {
        error_set_no_memory(&call->error);
    } else if (call->method != METHOD_BATCH) {
        apply_one(scene, call, result);
    } else {
        if (result) {
            write_map(result, 1);
            write_array(write_key(result, "results"), call->inner_count);
        }
        apply_batch(scene, call, result);
    }
    mem_allow_over_budget(before);
    return !call->error.code;
}
