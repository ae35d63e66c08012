// Corrects a mirror by what the server says.
#include "clients/c/journal/mirror.h"
#include "clients/c/journal/undrawn.h"
#include "server/methods/control_list.h"
#include "server/methods/dispatch.h"
#include "server/scene/camera_follow.h"

// The keys that a call left out came from the whole scene, of which the mirror has only a part.
static void take_camera(Mirror *mirror, const msgpack_object *result) {
    Scene *scene = &mirror->scene;
    SceneSettings *settings = &scene->settings;
    Arena arena = {0};
    Error error = {0};
    Camera camera = settings->camera;
    Arg *args = schema_decode(METHODS[METHOD_CAMERA].keys, result, &arena, &error);
    Arg follow = args ? args[CAMERA_FOLLOW] : (Arg){0};
    if (args)
        args[CAMERA_FOLLOW].state = ARG_ABSENT;
    // A following camera is answered where it now is, and would round differently from there. If
    // its sprite has gone since, the answer is older than the mirror.
    bool follows_own = arg_given(&follow) && (follow_is_live(scene) || mirror->lost_followed);
    if (args && !follows_own &&
        camera_from_args(scene, args, scene->width, scene->height, &camera, &error)) {
        camera.rect_projection = settings->camera.rect_projection;
        camera.rect_flip_y = settings->camera.rect_flip_y;
        settings->camera = camera;
        settings->camera_set = true;
    }
    if (arg_given(&follow))
        follow_set(settings, text_copy(follow.keys[FOLLOW_ID].text),
                   (size_t)follow.keys[FOLLOW_INDEX].number[0]);
    arena_finish(&arena);
}

// False if the control is the client's, and cannot have that value.
static bool take_control_value(Scene *scene, Text id, const msgpack_object *value) {
    const Text *controls = mem_retain(scene->settings.controls); // `control` points into it
    Control control;
    bool is_ours = controls_find(controls, id, &control);
    bool fits = is_ours && control_read_value(&control, value, &(Error){0});
    if (fits)
        controls_set(&scene->settings.controls, id, &control);
    mem_release(controls);
    return fits || !is_ours;
}

static void confirm_asset(Scene *scene, const Asset *asset) {
    if (asset && asset->block == asset_placeholder(asset->kind, false))
        scene_set_asset(scene, asset->kind, *asset->id, asset_placeholder(asset->kind, true));
}

void mirror_confirm(Mirror *mirror, Resource *resource, const msgpack_object *result) {
    Scene *scene = &mirror->scene;
    bool has_result = result->type == MSGPACK_OBJECT_MAP;
    if (resource->kind == RESOURCE_CAMERA && has_result) {
        take_camera(mirror, result);
    } else if (resource->kind == RESOURCE_CONTROL && has_result) {
        take_control_value(scene, resource->id, map_field(result, "value"));
    } else if (resource->kind == RESOURCE_TEXTURE) {
        mem_release(resource->accepted);
        resource->accepted = mem_retain(resource->call);
    } else if (resource->undo) {
        const Node *node = scene_find(scene, resource->id);
        confirm_asset(scene, node ? node->texture : NULL);
        confirm_asset(scene, node ? node->mesh : NULL);
        mem_release(resource->undo);
        resource->undo = NULL;
    }
}

static void restore_mesh(Scene *scene, Node *node, const Sprites *before) {
    Sprites *copy = sprites_copy(node->sprites);
    if (!copy)
        return;
    mem_release(copy->style.mesh);
    copy->style.mesh = before ? mem_retain(before->style.mesh) : NULL;
    scene_commit(scene, node, copy, node->texture);
}

// An object that has been edited since only gets its old texture or mesh back.
static void retract_object(Mirror *mirror, Resource *resource, AssetKind kind) {
    Scene *scene = &mirror->scene;
    Undo *undo = resource->undo;
    Node *node = scene_find(scene, resource->id);
    Asset *texture = undo->texture ? scene_find_asset(scene, ASSET_TEXTURE, *undo->texture) : NULL;
    if (node && !undo->edited && !undo->sprites)
        scene_remove(scene, node);
    else if (node && undo->edited && kind == ASSET_MESH)
        restore_mesh(scene, node, undo->sprites);
    else if (node && undo->edited)
        scene_commit(scene, node, node->sprites, texture);
    else if (node && node->sprites != undo->sprites)
        scene_commit(scene, node, mem_retain(undo->sprites), texture);
    mirror_set_freshness(mirror, resource, STALE);
    mem_release(undo);
    resource->undo = NULL;
}

static void retract_texture(Mirror *mirror, Resource *resource) {
    Scene *scene = &mirror->scene;
    Asset *named = scene_find_asset(scene, ASSET_TEXTURE, resource->id);
    if (!named)
        return;
    resource_keep_call(resource, mem_retain(resource->accepted));
    if (!resource->call && !named->users)
        scene_remove_asset(scene, named);
    else if (!resource->call)
        scene_set_asset(scene, ASSET_TEXTURE, resource->id,
                        asset_placeholder(ASSET_TEXTURE, false));
}

bool mirror_retract(Mirror *mirror, Resource *resource, const Error *error) {
    Text message = text_of(error->message);
    bool image = resource->kind == RESOURCE_TEXTURE && error->code == ERROR_INVALID_ARGUMENT &&
                 resource->call;
    bool mesh = text_starts_with(message, text_of("style.mesh"));
    bool name = resource->undo && (mesh || text_starts_with(message, text_of("style.texture")));
    if (image && resource->touches == 1)
        retract_texture(mirror, resource);
    else if (name && resource->touches == 1)
        retract_object(mirror, resource, mesh ? ASSET_MESH : ASSET_TEXTURE);
    return image || name;
}

bool mirror_observe(Mirror *mirror, Text event, const msgpack_object *fields) {
    Text id;
    if (text_is(event, EVENT_NAMES[EVENT_CONTROL]) && value_text(map_field(fields, "id"), &id))
        return take_control_value(&mirror->scene, id, map_field(fields, "value"));
    if (text_is(event, EVENT_NAMES[EVENT_ANIMATION_END]))
        mirror_pass_endings(mirror);
    if (text_is(event, EVENT_NAMES[EVENT_SEEK]) && fields->type == MSGPACK_OBJECT_MAP) {
        Arena arena = {0};
        const Arg *args = schema_decode(METHODS[METHOD_TIMELINE].keys, fields, &arena, &(Error){0});
        if (args)
            mirror_merge_timeline(mirror, args);
        arena_finish(&arena);
    }
    return true;
}
