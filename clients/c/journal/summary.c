#include "clients/c/journal/summary.h"

#include "server/methods/control_list.h"

enum {
    CALL_SIZE = 512,         // about, without its rows
    MOST_FOREIGN = 16 << 20, // bytes, beyond four of the largest
};

void summary_add(Summary *summary, Resource *resource, bool is_new) {
    size_t place = resource->item;
    if (place < summary->items.count && summary->items.items[place].resource == resource) {
        summary->items.items[place].is_new |= is_new;
    } else if (DYN_ARRAY_PUSH(&summary->items,
                              (SummaryItem){.resource = resource, .is_new = is_new})) {
        resource->item = summary->items.count - 1;
        resource->touches++;
    } else {
        summary->failed = true;
    }
}

static void add_foreign(Summary *summary, const ForeignCall *calls, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (DYN_ARRAY_PUSH(&summary->foreign, calls[i]))
            mem_retain(calls[i].call);
        else
            summary->failed = true;
    }
}

void summary_add_effects(Summary *summary, const Effects *effects) {
    for (size_t i = 0; i < effects->touches.count; i++) {
        const Touch *touch = &effects->touches.items[i];
        if (touch->resource && touch->accepted)
            summary_add(summary, touch->resource, touch->is_new);
    }
    add_foreign(summary, effects->foreign.items, effects->foreign.count);
    summary->marks |= effects->marks;
}

void summary_add_summary(Summary *summary, const Summary *earlier) {
    for (size_t i = 0; i < earlier->items.count; i++)
        summary_add(summary, earlier->items.items[i].resource, earlier->items.items[i].is_new);
    add_foreign(summary, earlier->foreign.items, earlier->foreign.count);
    summary->marks |= earlier->marks;
}

// Of like calls two are kept, as one between them may need the rows that the first gave.
static bool is_outdated(HashTable *later, HashEntry *entry, uint64_t signature) {
    const HashEntry *first = signature ? table_find(later, signature, NULL) : NULL;
    if (first && table_find(later, signature, first))
        return true;
    if (signature && entry)
        table_insert(later, entry, signature);
    return false;
}

size_t summary_trim(Summary *summary) {
    ForeignCall *calls = summary->foreign.items;
    size_t count = summary->foreign.count, first = count, size = 0, largest = 0, lost = 0;
    if (!count)
        return 0;
    HashEntry *entries = mem_alloc(count * sizeof *entries);
    HashTable later = {0};
    for (size_t i = count, whole = 0; i--;) {
        bool outdated = is_outdated(&later, entries ? &entries[i] : NULL, calls[i].signature);
        bool is_lost = !outdated && size > MOST_FOREIGN + 4 * largest;
        lost += is_lost && !calls[i].is_early_part;
        if (outdated || is_lost) {
            mem_release(calls[i].call);
            continue;
        }
        whole = (calls[i].is_early_part ? whole : 0) + calls[i].call->size;
        largest = MAX(largest, whole);
        size += calls[i].call->size + CALL_SIZE;
        calls[--first] = calls[i];
    }
    table_finish(&later, false);
    mem_release(entries);
    summary->foreign.count -= first;
    memmove(calls, calls + first, summary->foreign.count * sizeof *calls);
    return lost;
}

static size_t chunk_size(const Chunk *chunk) {
    return chunk ? chunk->rows * chunk_row_size(chunk) : 0;
}

static size_t object_size(const Sprites *sprites) {
    size_t size = 0;
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        for (int i = 0; i < ELEMENT_ARRAY_COUNT; i++) {
            const Rows *array = sprites_elements(sprites, table)->arrays[i];
            size += array && array->count ? array->count * chunk_row_size(array->chunks[0]) : 0;
        }
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        for (int column = 0; column < sprites_column_count(sprites); column++)
            size += chunk_size(*sprites_slot(sprites, column, block));
        const Chunk *newer = *sprites_slot(sprites, COLUMN_POSITION, block);
        for (size_t mark = 0; sprites->trail && mark < sprites->trail->count; mark++) {
            const Rows *sample = sprites->trail->samples[mark];
            const Chunk *chunk = block < blocks_for(sample->count) ? sample->chunks[block] : NULL;
            size += chunk == newer ? 0 : chunk_size(chunk);
            newer = chunk;
        }
    }
    return size;
}

size_t summary_size(const Summary *summary, const Mirror *mirror) {
    size_t size = 0;
    for (size_t i = 0; i < summary->items.count; i++) {
        const Resource *resource = summary->items.items[i].resource;
        const Node *node =
            resource->kind == RESOURCE_OBJECT ? scene_find(&mirror->scene, resource->id) : NULL;
        const Series *series = resource->kind == RESOURCE_SERIES
                                   ? series_find(mirror->scene.settings.series, resource->id)
                                   : NULL;
        if (node || series || resource->call || resource->on_server)
            size += CALL_SIZE + (series ? series->count * sizeof(Sample) : 0);
        if (resource->freshness != STALE)
            size += node ? object_size(node->sprites) : resource->call ? resource->call->size : 0;
    }
    for (size_t i = 0; i < summary->foreign.count; i++)
        size += summary->foreign.items[i].call->size + CALL_SIZE;
    return size;
}

// Objects and controls are removed first, to make room. Assets are removed last, once nothing
// uses them.
static int rank_of(const SummaryItem *item) {
    ResourceKind kind = item->resource->kind;
    if (item->present)
        return 2 * (int)kind;
    return resource_is_asset(kind) ? 2 * RESOURCE_TIMELINE + 1 : 2 * RESOURCE_CLOCK + 1;
}

static int compare_items(const void *a, const void *b) {
    const SummaryItem *first = a, *second = b;
    int order = rank_of(first) - rank_of(second);
    return order ? order : (first->order > second->order) - (first->order < second->order);
}

static void capture_item(SummaryItem *item, const Scene *scene) {
    const Resource *resource = item->resource;
    item->call = mem_retain(resource->call);
    const Node *node = resource->kind == RESOURCE_OBJECT ? scene_find(scene, resource->id) : NULL;
    if (node) {
        const Asset *texture = node->texture;
        Object object = {node->sprites, texture ? texture->texture : NULL};
        item->object =
            (ObjectState){object_retain(object), texture ? mem_retain(texture->id) : NULL};
        item->order = node->sprites->serial;
    }
    Control control = {0};
    for (size_t offset = 0; resource->kind == RESOURCE_CONTROL &&
                            !text_equal(control.id, resource->id) &&
                            controls_next(scene->settings.controls, &offset, &control);)
        item->order = offset;
}

void summary_capture(Summary *summary, Mirror *mirror) {
    size_t kept = 0;
    for (size_t i = 0; i < summary->items.count; i++) {
        SummaryItem item = summary->items.items[i];
        Resource *resource = item.resource;
        item.present = mirror_has(mirror, resource);
        bool is_known = item.present || resource->on_server || resource->touches > 1;
        if (!is_known || resource->freshness == STALE) {
            resource->misplaced |= item.is_new;
            resource_release(mirror, resource);
            continue;
        }
        capture_item(&item, &mirror->scene);
        summary->items.items[kept++] = item;
    }
    summary->items.count = kept;
    summary->failed |= kept && !DYN_ARRAY_SORT(&summary->items, compare_items);
    summary->state = (SceneState){mirror->scene.settings, .time = mirror->scene.time};
    settings_retain(&summary->state.settings);
    summary->view_keys = mirror->view_keys;
    memcpy(summary->timeline, mirror->timeline, sizeof summary->timeline);
}

void summary_finish(Summary *summary, Mirror *mirror) {
    for (size_t i = 0; i < summary->items.count; i++) {
        const SummaryItem *item = &summary->items.items[i];
        object_release(item->object.object);
        mem_release(item->object.texture_id);
        mem_release(item->call);
        resource_release(mirror, item->resource);
    }
    for (size_t i = 0; i < summary->foreign.count; i++)
        mem_release(summary->foreign.items[i].call);
    DYN_ARRAY_FINISH(&summary->items);
    DYN_ARRAY_FINISH(&summary->foreign);
    settings_release(&summary->state.settings);
    *summary = (Summary){0};
}
