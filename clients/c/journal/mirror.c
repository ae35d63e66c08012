#include "clients/c/journal/mirror.h"

#include "clients/c/journal/undrawn.h"
#include "protocol/framing.h"
#include "protocol/msgpack_value.h"
#include "server/methods/control_list.h"
#include "server/methods/dispatch.h"
#include "server/scene/camera_follow.h"

// An object as it was before calls that name a texture which the mirror lacks.
typedef struct Undo {
    Sprites *sprites; // NULL if there was none
    const Text *texture;
    bool edited; // by other calls since
} Undo;

const msgpack_object *map_field(const msgpack_object *map, const char *key) {
    static const msgpack_object NIL = {0};
    for (size_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        Text name;
        if (value_text(&map->via.map.ptr[i].key, &name) && text_is(name, key))
            return &map->via.map.ptr[i].val;
    }
    return &NIL;
}

// ---- Resources ----

void mirror_init(Mirror *mirror) {
    *mirror = (Mirror){.own_rate = 1};
    scene_init(&mirror->scene, 1280, 720, 0);
    list_init(&mirror->resources);
}

static void resource_finish(void *block) {
    Resource *resource = block;
    mem_release(resource->call);
    mem_release(resource->accepted);
    mem_release(resource->undo);
}

void mirror_finish(Mirror *mirror) {
    LIST_EACH(link, &mirror->resources)
        mem_release(CONTAINER(link, Resource, link));
    table_finish(&mirror->table, false);
    multipart_finish(&mirror->multipart);
    batch_finish(&mirror->batch);
    scene_finish(&mirror->scene);
}

Resource *mirror_resource(Mirror *mirror, ResourceKind kind, Text id, bool make) {
    uint64_t hash = hash_bytes(0, id.data, id.size) + kind;
    for (HashEntry *entry = NULL; (entry = table_find(&mirror->table, hash, entry));) {
        Resource *resource = CONTAINER(entry, Resource, entry);
        if (resource->kind == kind && text_equal(resource->id, id))
            return resource;
    }
    Resource *resource = make ? mem_object(sizeof *resource + id.size, resource_finish) : NULL;
    if (!resource || !table_insert(&mirror->table, &resource->entry, hash)) {
        mem_release(resource);
        return NULL;
    }
    resource->kind = kind;
    resource->id = (Text){(char *)(resource + 1), id.size};
    if (id.size)
        memcpy(resource + 1, id.data, id.size);
    list_append(&mirror->resources, &resource->link);
    return resource;
}

bool mirror_has(const Mirror *mirror, const Resource *resource) {
    if (resource->kind == RESOURCE_OBJECT)
        return scene_find(&mirror->scene, resource->id);
    if (resource->kind == RESOURCE_CONTROL)
        return controls_find(mirror->scene.settings.controls, resource->id, &(Control){0});
    return resource->kind != RESOURCE_TEXTURE || resource->call;
}

void mirror_set_freshness(Mirror *mirror, Resource *resource, Freshness freshness) {
    mirror->unfresh += (size_t)(freshness != FRESH) - (resource->freshness != FRESH);
    resource->freshness = freshness;
}

void resource_release(Mirror *mirror, Resource *resource) {
    if (!resource || --resource->touches || resource->on_server || mirror_has(mirror, resource))
        return;
    mirror_set_freshness(mirror, resource, FRESH);
    table_remove(&mirror->table, &resource->entry);
    list_remove(&resource->link);
    mem_release(resource);
}

void effects_add(Effects *effects, Touch touch) {
    if (!DYN_ARRAY_PUSH(&effects->touches, touch)) {
        effects->failed = true;
        mem_release(touch.error);
    } else if (touch.resource) {
        touch.resource->touches++;
    }
}

void effects_finish(Effects *effects, Mirror *mirror) {
    for (size_t i = 0; i < effects->touches.count; i++) {
        resource_release(mirror, effects->touches.items[i].resource);
        mem_release(effects->touches.items[i].error);
    }
    for (size_t i = 0; i < effects->foreign.count; i++)
        mem_release(effects->foreign.items[i].call);
    DYN_ARRAY_FINISH(&effects->touches);
    DYN_ARRAY_FINISH(&effects->foreign);
}

// ---- Calls ----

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

// The map among the forms that a call's arguments may have.
static const msgpack_object *args_map(const msgpack_object *args) {
    static const msgpack_object EMPTY = {.type = MSGPACK_OBJECT_MAP};
    if (args->type == MSGPACK_OBJECT_ARRAY && args->via.array.size)
        args = args->via.array.ptr;
    return args->type == MSGPACK_OBJECT_MAP ? args : &EMPTY;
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
        bool is_group = pair->val.type == MSGPACK_OBJECT_MAP &&
                        map_field(&pair->val, "dtype")->type == MSGPACK_OBJECT_NIL;
        msgpack_pack_object(&packer, pair->key);
        if (edits && !is_group)
            msgpack_pack_object(&packer, pair->val);
        for (size_t k = 0; edits && is_group && k < pair->val.via.map.size; k++) {
            msgpack_pack_object(&packer, pair->val.via.map.ptr[k].key);
            hash += pair->val.via.map.ptr[k].val.type == MSGPACK_OBJECT_NIL;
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
    if (kind != RESOURCE_CONTROL && kind != RESOURCE_TIMELINE && kind != RESOURCE_SUBSCRIPTION)
        applying->mirror->at_mark = false;
    return resource;
}

static void keep_call(Resource *resource, const MsgpackWriter *call) {
    mem_release(resource ? resource->call : call);
    if (resource)
        resource->call = call;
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
               : arg_given(&args[REMOVE_CONTROL]) ? RESOURCE_CONTROL
                                                  : RESOURCE_OBJECT;
    case METHOD_TEXTURE:
        *id = args[TEXTURE_ID].text;
        return RESOURCE_TEXTURE;
    case METHOD_CONTROL:
        *id = args[CONTROL_ID].text;
        return RESOURCE_CONTROL;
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
        LIST_EACH(link, &scene->textures) {
            Text id = *CONTAINER(link, NamedTexture, link)->id;
            keep_call(touch(applying, RESOURCE_TEXTURE, id, true, false), NULL);
        }
    pass_on(applying, prefix, true);
}

static void undo_finish(void *block) {
    mem_release(((Undo *)block)->sprites);
    mem_release(((Undo *)block)->texture);
}

// A texture that the mirror lacks may be another client's, so a placeholder stands for it. Returns
// the object as it is, unless the server is known to have that texture.
static Undo *allow_foreign_texture(Scene *scene, const Call *call, Text id) {
    const Arg *style = METHODS[call->method].edits ? &call->args[EDIT_STYLE] : NULL;
    if (!style || !(style->sent >> STYLE_TEXTURE & 1) || !arg_given(&style->keys[STYLE_TEXTURE]))
        return NULL;
    Text name = style->keys[STYLE_TEXTURE].text;
    const NamedTexture *named = scene_find_texture(scene, name);
    if (named && named->texture != texture_placeholder(false))
        return NULL;
    scene_set_texture(scene, name, texture_placeholder(false));
    const Node *node = scene_find(scene, id);
    Undo *undo = mem_object(sizeof *undo, undo_finish);
    if (undo && node)
        *undo = (Undo){mem_retain(node->sprites),
                       node->texture ? mem_retain(node->texture->id) : NULL, false};
    return undo;
}

static void ignore_ending(void *context, Text id) {
    (void)context, (void)id;
}

static void merge_timeline(Mirror *mirror, const Arg *args) {
    for (int key = 0; key < METHOD_TIMELINE_KEY_COUNT; key++)
        if (arg_sent(&args[key]))
            mirror->timeline[key] = args[key];
}

static void note_settings(Mirror *mirror, const Call *call) {
    for (int key = 0; call->method == METHOD_VIEW && key < VIEW_COUNT; key++)
        mirror->view_keys |= (uint64_t)arg_sent(&call->args[key]) << key;
    if (call->method == METHOD_TIMELINE)
        merge_timeline(mirror, call->args);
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
    Resource *resource = touch(applying, kind, id, is_new || method == METHOD_TEXTURE, is_new);
    if (kind == RESOURCE_TEXTURE)
        keep_call(resource, method == METHOD_TEXTURE ? copy_call(applying) : NULL);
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
    Undo *undo = allow_foreign_texture(scene, call, id);
    const Text *followed = scene->settings.followed;
    size_t followed_row = scene->settings.followed_row;
    if (!change_apply(scene, call, NULL)) {
        bool is_foreign =
            call->error.code == ERROR_NOT_FOUND ||
            (kind == RESOURCE_CONTROL && !arg_given(&call->args[CONTROL_TYPE]) && !existed);
        note_refused(applying, is_foreign, kind, id);
    } else if (call->method == METHOD_STEP) {
        applying->effects->marks = mirror->at_mark = true;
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
    if (followed && kind != RESOURCE_CAMERA &&
        (followed != scene->settings.followed || followed_row != scene->settings.followed_row))
        touch(applying, RESOURCE_CAMERA, (Text){0}, false, false);
}

static void apply_call(Applying applying) {
    const Call *call = applying.call;
    if (call->error.code) {
        note_refused(&applying, false, RESOURCE_OBJECT, (Text){0});
    } else if (call->method == METHOD_SUBSCRIBE) {
        // As on the server, what has ended with no subscriber is not reported later.
        scene_report_endings(&applying.mirror->scene, ignore_ending, NULL);
        keep_call(touch(&applying, RESOURCE_SUBSCRIPTION, (Text){0}, true, false),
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
            applying.args = applying.call->error.code ? NULL : args_map(&pair->via.array.ptr[1]);
            apply_call(applying);
        }
    }
}

size_t mirror_apply(Mirror *mirror, Text bytes, const void *block, Effects *effects) {
    const uint8_t *data = (const uint8_t *)bytes.data;
    Scan scan = {0};
    Message message = {0};
    Call *call = &message.call;
    Applying applying = {mirror, effects, call, .block = block};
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

// ---- What the server says ----

// The keys that a call left out came from the whole scene, of which the mirror has only a part.
static void take_camera(Scene *scene, const msgpack_object *result) {
    SceneSettings *settings = &scene->settings;
    Arena arena = {0};
    Error error = {0};
    Camera camera = settings->camera;
    Arg *args = schema_decode(METHODS[METHOD_CAMERA].keys, result, &arena, &error);
    Arg follow = args ? args[CAMERA_FOLLOW] : (Arg){0};
    if (args)
        args[CAMERA_FOLLOW].state = ARG_ABSENT;
    if (args && camera_from_args(scene, args, scene->width, scene->height, &camera, &error)) {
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

void mirror_confirm(Mirror *mirror, Resource *resource, const msgpack_object *result) {
    Scene *scene = &mirror->scene;
    bool has_result = result && result->type == MSGPACK_OBJECT_MAP;
    if (resource->kind == RESOURCE_CAMERA && has_result) {
        take_camera(scene, result);
    } else if (resource->kind == RESOURCE_CONTROL && has_result) {
        take_control_value(scene, resource->id, map_field(result, "value"));
    } else if (resource->kind == RESOURCE_TEXTURE) {
        mem_release(resource->accepted);
        resource->accepted = mem_retain(resource->call);
    } else if (resource->undo) {
        const Node *node = scene_find(scene, resource->id);
        if (node && node->texture && node->texture->texture == texture_placeholder(false))
            scene_set_texture(scene, *node->texture->id, texture_placeholder(true));
        mem_release(resource->undo);
        resource->undo = NULL;
    }
}

// An object that has been edited since only gets its old texture back.
static void retract_object(Mirror *mirror, Resource *resource) {
    Scene *scene = &mirror->scene;
    Undo *undo = resource->undo;
    Node *node = scene_find(scene, resource->id);
    NamedTexture *texture = undo->texture ? scene_find_texture(scene, *undo->texture) : NULL;
    if (node && !undo->edited && !undo->sprites)
        scene_remove(scene, node);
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
    NamedTexture *named = scene_find_texture(scene, resource->id);
    if (!named)
        return;
    keep_call(resource, mem_retain(resource->accepted));
    if (!resource->call && !named->users)
        scene_remove_texture(scene, named);
    else if (!resource->call)
        scene_set_texture(scene, resource->id, texture_placeholder(false));
}

bool mirror_retract(Mirror *mirror, Resource *resource, const Error *error) {
    Text message = text_of(error->message);
    bool image = resource->kind == RESOURCE_TEXTURE && error->code == ERROR_INVALID_ARGUMENT &&
                 resource->call;
    bool name = resource->undo && text_starts_with(message, text_of("style.texture"));
    if (image && resource->touches == 1)
        retract_texture(mirror, resource);
    else if (name && resource->touches == 1)
        retract_object(mirror, resource);
    return image || name;
}

bool mirror_observe(Mirror *mirror, Text event, const msgpack_object *fields) {
    Text id;
    if (text_is(event, EVENT_NAMES[EVENT_CONTROL]) && value_text(map_field(fields, "id"), &id))
        return take_control_value(&mirror->scene, id, map_field(fields, "value"));
    if (text_is(event, EVENT_NAMES[EVENT_ANIMATION_END]))
        scene_report_endings(&mirror->scene, ignore_ending, NULL);
    if (text_is(event, EVENT_NAMES[EVENT_SEEK]) && fields->type == MSGPACK_OBJECT_MAP) {
        Arena arena = {0};
        const Arg *args = schema_decode(METHODS[METHOD_TIMELINE].keys, fields, &arena, &(Error){0});
        if (args)
            merge_timeline(mirror, args);
        arena_finish(&arena);
    }
    return true;
}
