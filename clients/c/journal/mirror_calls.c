// Applies calls to a mirror, and notes what each has touched.
#include "clients/c/journal/mirror.h"
#include "clients/c/journal/undrawn.h"
#include "protocol/framing.h"
#include "server/methods/dispatch.h"
#include "server/scene/camera_follow.h"

// A call on its way through the mirror.
typedef struct Applying {
    Mirror *mirror;
    Effects *effects;
    Call *call;
    uint32_t place;
    const msgpack_object *args; // as they were sent
    const void *block;          // which they point into
    MsgpackWriter *copy;
} Applying;

static const msgpack_object NO_ARGS = {.type = MSGPACK_OBJECT_MAP};

// The map among the forms that a call's arguments may have.
static const msgpack_object *args_map(const msgpack_object *args) {
    if (args->type == MSGPACK_OBJECT_ARRAY && args->via.array.size)
        args = args->via.array.ptr;
    return args->type == MSGPACK_OBJECT_MAP ? args : &NO_ARGS;
}

static void writer_block_finish(void *writer) {
    writer_finish(writer);
}

// Only the bytes of a `bin` or a string are so many that they are attached.
static int take_bytes(void *context, const char *bytes, size_t size) {
    Applying *applying = context;
    write_attached(applying->copy, bytes, size, applying->block);
    return 0;
}

// NULL when memory runs out.
static const MsgpackWriter *copy_call(Applying *applying) {
    MsgpackWriter *copy = applying->copy = mem_object(sizeof *copy, writer_block_finish);
    if (copy) {
        write_notification_head(copy, METHODS[applying->call->method].name);
        msgpack_pack_object(&(msgpack_packer){applying, take_bytes}, *applying->args);
    }
    if (copy && !copy->failed)
        return copy;
    mem_release(copy);
    applying->effects->failed = true;
    return NULL;
}

static int hash_more(void *hash, const char *bytes, size_t size) {
    *(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, bytes, size);
    return 0;
}

// Calls are alike if they set the same keys of the same thing, whatever the values. All else that
// an edit says, such as which rows it is for, must be equal.
static uint64_t signature_of(const Call *call, Text subject, const msgpack_object *args) {
    bool edits = METHODS[call->method].edits;
    if (call->method == METHOD_APPEND || (edits && arg_given(&call->args[EDIT_PART])) ||
        (call->method == METHOD_REMOVE && args->via.map.size > 1))
        return 0;
    uint64_t hash = hash_bytes(call->method, subject.data, subject.size);
    msgpack_packer packer = {&hash, hash_more};
    for (size_t i = 0; i < args->via.map.size; i++) {
        const msgpack_object_kv *pair = &args->via.map.ptr[i];
        bool is_group =
            pair->val.type == MSGPACK_OBJECT_MAP && is_nil(map_field(&pair->val, "dtype"));
        msgpack_pack_object(&packer, pair->key);
        if (edits && !is_group)
            msgpack_pack_object(&packer, pair->val);
        for (size_t k = 0; edits && is_group && k < pair->val.via.map.size; k++) {
            msgpack_pack_object(&packer, pair->val.via.map.ptr[k].key);
            hash += is_nil(&pair->val.via.map.ptr[k].val);
        }
    }
    return hash | 1;
}

static void pass_on(Applying *applying, Text subject, bool sweeps) {
    const Call *call = applying->call;
    ForeignCall foreign = {copy_call(applying), signature_of(call, subject, applying->args),
                           call->method, call_is_early_part(call), sweeps};
    if (foreign.call && !DYN_ARRAY_PUSH(&applying->effects->foreign, foreign)) {
        mem_release(foreign.call);
        applying->effects->failed = true;
    }
}

static Resource *touch(Applying *applying, ResourceKind kind, Text id, bool whole, bool is_new) {
    const Call *call = applying->call;
    Resource *resource = mirror_resource(applying->mirror, kind, id, true);
    applying->effects->failed |= !resource;
    effects_add(applying->effects, (Touch){resource, applying->place, call->method,
                                           !call->error.code, whole, is_new, NULL});
    if (kind != RESOURCE_TIMELINE && kind != RESOURCE_SUBSCRIPTION)
        applying->mirror->at_mark = false;
    return resource;
}

// What a call is about. A `remove` with a prefix, and `clear`, are about objects.
static ResourceKind subject_of(const Call *call, Text *id) {
    const Arg *args = call->args;
    *id = (Text){"", 0};
    switch (call->method) {
    case METHOD_REMOVE:
        for (int key = 0; key < METHOD_REMOVE_KEY_COUNT; key++) {
            KeyType type = METHODS[METHOD_REMOVE].keys[key].type;
            if (arg_given(&args[key]) && (type == KEY_ID || type == KEY_TEXT))
                *id = args[key].text;
        }
        return arg_given(&args[REMOVE_TEXTURE])   ? RESOURCE_TEXTURE
               : arg_given(&args[REMOVE_MESH])    ? RESOURCE_MESH
               : arg_given(&args[REMOVE_CONTROL]) ? RESOURCE_CONTROL
                                                  : RESOURCE_OBJECT;
    case METHOD_TEXTURE:
        *id = args[TEXTURE_ID].text;
        return RESOURCE_TEXTURE;
    case METHOD_MESH:
        *id = args[MESH_ID].text;
        return RESOURCE_MESH;
    case METHOD_CONTROL:
        *id = args[CONTROL_ID].text;
        return RESOURCE_CONTROL;
    case METHOD_SAMPLES:
        *id = args[SAMPLES_NAME].text;
        return RESOURCE_SERIES;
    case METHOD_CLOCK:
        return RESOURCE_CLOCK;
    case METHOD_VIEW:
        return RESOURCE_VIEW;
    case METHOD_CAMERA:
        return RESOURCE_CAMERA;
    case METHOD_TIMELINE:
        return RESOURCE_TIMELINE;
    default:
        *id = METHODS[call->method].edits ? args[EDIT_ID].text : *id;
        return RESOURCE_OBJECT;
    }
}

static void sweep(Applying *applying, Text prefix) {
    Scene *scene = &applying->mirror->scene;
    LIST_EACH(link, &scene->nodes) {
        Text id = *CONTAINER(link, Node, order)->sprites->id;
        if (text_starts_with(id, prefix))
            touch(applying, RESOURCE_OBJECT, id, true, false);
    }
    if (applying->call->method == METHOD_CLEAR)
        LIST_EACH(link, &scene->assets) {
            const Asset *asset = CONTAINER(link, Asset, link);
            resource_keep_call(touch(applying, asset_resource(asset), *asset->id, true, false),
                               NULL);
        }
    pass_on(applying, prefix, true);
}

static void undo_finish(void *block) {
    mem_release(((Undo *)block)->sprites);
    mem_release(((Undo *)block)->texture);
}

// An asset that the mirror lacks may be another client's, so a placeholder stands for it. True
// unless the server is known to have it.
static bool allow_foreign_asset(Scene *scene, AssetKind kind, const Arg *style, int key) {
    if (!(style->sent >> key & 1) || !arg_given(&style->keys[key]))
        return false;
    const Asset *named = scene_find_asset(scene, kind, style->keys[key].text);
    if (!named)
        scene_set_asset(scene, kind, style->keys[key].text, asset_placeholder(kind, false));
    return !named || named->block == asset_placeholder(kind, false);
}

// Returns the object as it is, if the call names such an asset.
static Undo *allow_foreign_assets(Scene *scene, const Call *call, Text id) {
    const Arg *style = METHODS[call->method].edits ? &call->args[EDIT_STYLE] : NULL;
    const bool texture = style && allow_foreign_asset(scene, ASSET_TEXTURE, style, STYLE_TEXTURE);
    const bool mesh = style && allow_foreign_asset(scene, ASSET_MESH, style, STYLE_MESH);
    if (!texture && !mesh)
        return NULL;
    const Node *node = scene_find(scene, id);
    Undo *undo = mem_object(sizeof *undo, undo_finish);
    if (undo && node)
        *undo = (Undo){mem_retain(node->sprites),
                       node->texture ? mem_retain(node->texture->id) : NULL, false};
    return undo;
}

static void note_settings(Mirror *mirror, const Call *call) {
    for (int key = 0; call->method == METHOD_VIEW && key < VIEW_COUNT; key++)
        mirror->view_keys |= (uint64_t)arg_sent(&call->args[key]) << key;
    if (call->method == METHOD_TIMELINE)
        mirror_merge_timeline(mirror, call->args);
    if (call->method == METHOD_CLOCK) {
        mirror->owns_clock = true;
        if (arg_sent(&call->args[CLOCK_RATE]))
            mirror->own_rate = mirror->scene.settings.clock.rate;
    }
}

static void note_accepted(Applying *applying, ResourceKind kind, Text id, bool existed) {
    const Call *call = applying->call;
    MethodId method = call->method;
    bool is_new = method == METHOD_CREATE || (method == METHOD_CONTROL && !existed);
    bool stores = method == METHOD_TEXTURE || method == METHOD_MESH;
    Resource *resource = touch(applying, kind, id, is_new || stores, is_new);
    if (resource_is_asset(kind))
        resource_keep_call(resource, stores ? copy_call(applying) : NULL);
    if (resource && method == METHOD_SAMPLES)
        resource->replaces |= arg_int(&call->args[SAMPLES_REPLACE]);
    note_settings(applying->mirror, call);
}

// The server decides, since other clients may have given it what the mirror lacks.
static void note_refused(Applying *applying, bool is_foreign, ResourceKind kind, Text id) {
    const Call *call = applying->call;
    if (is_foreign)
        pass_on(applying, id, false);
    if (is_foreign && kind == RESOURCE_CAMERA)
        touch(applying, kind, id, false, false);
    else
        effects_add(applying->effects,
                    (Touch){.call = applying->place,
                            .method = call->method,
                            .error = is_foreign ? NULL : mem_copy(&call->error, sizeof(Error))});
}

// If so, what the call did not find is a row's key, and not something of another client's.
static bool names_own_object(const Mirror *mirror, const Call *call, ResourceKind kind, Text id) {
    if (kind == RESOURCE_CAMERA && arg_given(&call->args[CAMERA_FOLLOW]))
        return scene_find(&mirror->scene, call->args[CAMERA_FOLLOW].keys[FOLLOW_ID].text);
    return kind == RESOURCE_OBJECT && scene_find(&mirror->scene, id);
}

// What the camera followed before a call.
typedef struct Following {
    const Text *id; // only to be compared, as the call may free it
    size_t row;
    bool is_live;
} Following;

static Following following_of(const Scene *scene) {
    return (Following){scene->settings.followed, scene->settings.followed_row,
                       follow_is_live(scene)};
}

// A camera that is sent undoes a person's moves, so an object that is removed and made again within
// one step does not touch it.
static void note_following(Applying *applying, ResourceKind kind, Following before) {
    Mirror *mirror = applying->mirror;
    Following now = following_of(&mirror->scene);
    mirror->has_followed |= now.id != NULL;
    mirror->lost_followed = now.id && !now.is_live && (mirror->lost_followed || before.is_live);
    if (kind != RESOURCE_CAMERA && (before.id != now.id || before.row != now.row))
        touch(applying, RESOURCE_CAMERA, (Text){0}, false, false);
}

static void note_step(Applying *applying) {
    Mirror *mirror = applying->mirror;
    const Arg *values = &applying->call->args[STEP_VALUES];
    for (int i = 0; arg_given(values) && i < values->count; i++)
        touch(applying, RESOURCE_SERIES, values->entries[i].name, false, false);
    if (mirror->lost_followed)
        touch(applying, RESOURCE_CAMERA, (Text){0}, false, false);
    mirror->lost_followed = false;
    applying->effects->marks = mirror->at_mark = true;
}

static void apply_change(Applying *applying) {
    Mirror *mirror = applying->mirror;
    Scene *scene = &mirror->scene;
    Call *call = applying->call;
    Text id;
    ResourceKind kind = subject_of(call, &id);
    Resource *known = mirror_resource(mirror, kind, id, false);
    bool existed = known && mirror_has(mirror, known);
    if (call_is_early_part(call)) {
        if (!existed && call->method != METHOD_CREATE)
            pass_on(applying, id, false);
        return;
    }
    bool sweeps = call->method == METHOD_CLEAR ||
                  (call->method == METHOD_REMOVE && arg_given(&call->args[REMOVE_PREFIX]));
    if (sweeps)
        sweep(applying, id);
    Undo *undo = allow_foreign_assets(scene, call, id);
    Following following = following_of(scene);
    if (!change_apply(scene, call, NULL)) {
        bool is_foreign =
            (call->error.code == ERROR_NOT_FOUND && !names_own_object(mirror, call, kind, id)) ||
            (kind == RESOURCE_CONTROL && !arg_given(&call->args[CONTROL_TYPE]) && !existed);
        note_refused(applying, is_foreign, kind, id);
    } else if (call->method == METHOD_STEP) {
        note_step(applying);
    } else if (!call_has_effect(call) && call->method != METHOD_TIMELINE) {
        applying->effects->asks = true;
    } else if (!sweeps) {
        note_accepted(applying, kind, id, existed);
        known = undo ? mirror_resource(mirror, kind, id, false) : known;
        if (known && known->undo)
            known->undo->edited |= !undo;
        else if (known)
            known->undo = mem_retain(undo);
    }
    mem_release(undo);
    note_following(applying, kind, following);
}

static void apply_call(Applying applying) {
    const Call *call = applying.call;
    if (call->error.code) {
        note_refused(&applying, false, RESOURCE_OBJECT, (Text){0});
    } else if (call->method == METHOD_SUBSCRIBE) {
        // As on the server, what has ended with no subscriber is not reported later.
        mirror_pass_endings(applying.mirror);
        resource_keep_call(touch(&applying, RESOURCE_SUBSCRIPTION, (Text){0}, true, false),
                           copy_call(&applying));
    } else if (method_changes_scene(call->method)) {
        apply_change(&applying);
    } else {
        applying.effects->asks = true;
    }
}

// `applying` is of the whole batch, whose calls may have come in several parts.
static void apply_batch(Applying applying) {
    Call *batch = applying.call;
    BatchPart *const *parts;
    size_t count = call_batch_parts(batch, &parts);
    for (size_t part = 0; part < MAX(count, 1) && batch->inner_count; part++) {
        const Call *own = count ? &parts[part]->message.call : batch;
        applying.block = count ? parts[part]->raw.block : applying.block;
        for (size_t i = 0; i < own->inner_count; i++, applying.place++) {
            const msgpack_object *pair = &own->args[BATCH_CALLS].list.ptr[i];
            applying.call = &batch->inner[applying.place];
            applying.args =
                applying.call->error.code ? &NO_ARGS : args_map(&pair->via.array.ptr[1]);
            apply_call(applying);
        }
    }
}

size_t mirror_apply(Mirror *mirror, Text bytes, const void *block, Effects *effects) {
    const uint8_t *data = (const uint8_t *)bytes.data;
    Scan scan = {0};
    Message message = {0};
    Call *call = &message.call;
    Applying applying = {mirror, effects, call, .args = &NO_ARGS, .block = block};
    if (scan_feed(&scan, data, bytes.size, SIZE_MAX / 2, &call->error) != SCAN_DONE) {
        effects->asks = true; // so the server says what is wrong
        return bytes.size;
    }
    bytes.size = (size_t)scan.size;
    message_decode(&message, data, bytes.size, (size_t)scan.values);
    if (!call->error.code)
        applying.args = args_map(&message.unpacked.data.via.array.ptr[3]);
    batch_prepare(call, &message.arena, (RawMessage){bytes, block}, (size_t)scan.values);
    if (method_changes_scene(call->method))
        change_prepare_for_mirror(call, &message.arena, block, bytes.size);
    multipart_join(&mirror->multipart, call, &message.arena, NULL);
    batch_join(&mirror->batch, &mirror->multipart, call, &message.arena);
    if (call->method == METHOD_BATCH && !call->error.code)
        apply_batch(applying);
    else
        apply_call(applying);
    message_finish(&message);
    return bytes.size;
}
