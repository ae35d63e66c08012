// A mirror's life, and its resources.
#include "clients/c/journal/mirror.h"
#include "server/methods/control_list.h"
#include "server/scene/animation_ends.h"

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
    if (resource->kind == RESOURCE_SERIES)
        return series_find(mirror->scene.settings.series, resource->id);
    return !resource_is_asset(resource->kind) || resource->call;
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

void resource_keep_call(Resource *resource, const MsgpackWriter *call) {
    mem_release(resource ? resource->call : call);
    if (resource)
        resource->call = call;
}

static void ignore_ending(void *context, Text id) {
    (void)context, (void)id;
}

void mirror_merge_timeline(Mirror *mirror, const Arg *args) {
    for (int key = 0; key < METHOD_TIMELINE_KEY_COUNT; key++)
        if (arg_sent(&args[key]))
            mirror->timeline[key] = args[key];
}

void mirror_pass_endings(Mirror *mirror) {
    scene_report_endings(&mirror->scene, ignore_ending, NULL);
}
