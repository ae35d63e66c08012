#include "server/viewport/look.h"

void look_entry_forget(LookEntry *entry) {
    mem_release(entry->source);
    mem_release(entry->styled);
    entry->source = entry->styled = NULL;
    entry->problem.code = 0;
}

static void entry_finish(void *block) {
    LookEntry *entry = block;
    look_entry_forget(entry);
    mem_release(entry->changes.id);
    mem_release(entry->changes.color_by);
    mem_release(entry->changes.where);
}

static void look_finish(void *block) {
    Look *look = block;
    for (size_t i = 0; i < look->entries.count; i++)
        mem_release(look->entries.items[i]);
    DYN_ARRAY_FINISH(&look->entries);
}

Look *look_copy(const Look *look) {
    Look *copy = mem_object(sizeof *copy, look_finish);
    if (!copy || !look)
        return copy;
    memcpy(copy, look, offsetof(Look, entries));
    if (!DYN_ARRAY_RESERVE(&copy->entries, look->entries.count + 1)) {
        mem_release(copy);
        return NULL;
    }
    for (size_t i = 0; i < look->entries.count; i++)
        copy->entries.items[copy->entries.count++] = mem_retain(look->entries.items[i]);
    return copy;
}

static bool restyles(const ObjectLook *changes) {
    return changes->recolors || changes->has_range || changes->colormap != AS_IN_SCENE ||
           changes->norm != AS_IN_SCENE || changes->scale != 1 || changes->where;
}

// The count if it has none.
static size_t find_entry(const Look *look, Text id) {
    size_t at = 0;
    while (at < look->entries.count && !text_equal(*look->entries.items[at]->changes.id, id))
        at++;
    return at;
}

bool look_set(Look *look, const ObjectLook *changes) {
    const size_t at = find_entry(look, *changes->id), count = look->entries.count;
    if (changes->hidden || restyles(changes)) {
        LookEntry *entry = mem_object(sizeof *entry, entry_finish);
        if (!entry || !DYN_ARRAY_PUSH(&look->entries, entry)) {
            mem_release(entry);
            return false;
        }
        entry->changes = *changes;
        mem_retain(changes->id);
        mem_retain(changes->color_by);
        mem_retain(changes->where);
    }
    if (at < count) {
        mem_release(look->entries.items[at]);
        look->entries.items[at] = look->entries.items[--look->entries.count];
    }
    return true;
}

LookEntry *look_find(const Look *look, Text id) {
    const size_t at = look ? find_entry(look, id) : 0;
    return look && at < look->entries.count ? look->entries.items[at] : NULL;
}

ObjectLook look_changes(const Look *look, const Text *id) {
    const LookEntry *entry = look_find(look, *id);
    return entry ? entry->changes
                 : (ObjectLook){.id = id, .colormap = AS_IN_SCENE, .norm = AS_IN_SCENE, .scale = 1};
}

bool look_hides(const Look *look, Text id) {
    const LookEntry *entry = look_find(look, id);
    return entry && entry->changes.hidden;
}

Object look_object(const Look *look, Object object) {
    LookEntry *entry = look_find(look, *object.sprites->id);
    if (!entry || !restyles(&entry->changes))
        return object;
    if (entry->source != object.sprites) {
        look_entry_forget(entry);
        entry->source = mem_retain(object.sprites);
        entry->styled = restyled(object, &entry->changes, &entry->problem);
    }
    return (Object){entry->styled ? entry->styled : object.sprites, object.texture};
}

void look_apply_setting(const Look *look, RenderSettings *setting) {
    if (look && look->has_background)
        setting->background = look->background;
    if (look && look->clips) {
        setting->plane_count = look->plane_count;
        memcpy(setting->planes, look->planes, sizeof setting->planes);
    }
}
