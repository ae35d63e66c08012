#include "journal.h"

#include "coalesce.h"
#include "msgpack_values.h"

#include <search.h>
#include <string.h>

/* A target's history is its entries that are needed only because later ones build on them. */
enum { MOST_HISTORY = 256 << 20, LEAST_COPIED = 1 << 20 };

typedef struct {
    char name[sizeof((scast_entry *)0)->target]; /* first, as the tree's key */
    scast_entry *newest;
    scast_shape shape;
    size_t count, size, fresh; /* `fresh` is the size that has come since it was coalesced */
    size_t copy_at;
} target;

static void insert_after(scast_list *list, scast_entry *previous, scast_entry *entry) {
    entry->previous = previous;
    entry->next = previous ? previous->next : list->first;
    *(previous ? &previous->next : &list->first) = entry;
    *(entry->next ? &entry->next->previous : &list->last) = entry;
}

void scast_list_append(scast_list *list, scast_entry *entry) {
    insert_after(list, list->last, entry);
}

void scast_list_remove(scast_list *list, scast_entry *entry) {
    *(entry->previous ? &entry->previous->next : &list->first) = entry->next;
    *(entry->next ? &entry->next->previous : &list->last) = entry->previous;
}

scast_entry *scast_list_take(scast_list *list) {
    scast_entry *entry = list->first;
    if (entry)
        scast_list_remove(list, entry);
    return entry;
}

static size_t cost(const scast_entry *entry) {
    return sizeof *entry + entry->capacity;
}

static int compare(const void *a, const void *b) {
    return strcmp(a, b);
}

static target *find(scast_journal *journal, const char *name) {
    target **found = tfind(name, &journal->targets, compare);
    return found ? *found : NULL;
}

static target *find_or_add(scast_journal *journal, const char *name) {
    target *item = find(journal, name);
    if (item || !(item = malloc(sizeof *item)))
        return item;
    *item = (target){.shape.rows = SCAST_OTHER_ROWS};
    memcpy(item->name, name, strlen(name));
    if (tsearch(item, &journal->targets, compare))
        return item;
    free(item);
    return NULL;
}

static void forget(scast_journal *journal, target *item) {
    tdelete(item, &journal->targets, compare);
    free(item);
}

/* `place` is what points to it among its target's. */
static void discard(scast_journal *journal, target *item, scast_entry **place) {
    scast_entry *entry = *place;
    *place = entry->older;
    item->count--;
    item->size -= cost(entry);
    journal->size -= cost(entry);
    scast_list_remove(&journal->entries, entry);
    scast_entry_release(entry, journal->spares);
}

static void discard_all(scast_journal *journal, target *item) {
    while (item->newest)
        discard(journal, item, &item->newest);
    forget(journal, item);
}

static void coalesce_target(scast_journal *journal, target *item) {
    scast_pass pass;
    scast_pass_init(&pass);
    size_t history = 0;
    for (scast_entry **place = &item->newest; *place;) {
        scast_verdict verdict = scast_pass_judge(&pass, *place);
        bool is_lost = verdict == SCAST_HISTORY && history > MOST_HISTORY;
        journal->lost += is_lost;
        if (verdict == SCAST_REDUNDANT || is_lost) {
            discard(journal, item, place);
            continue;
        }
        history += verdict == SCAST_HISTORY ? cost(*place) : 0;
        scast_pass_keep(&pass, *place);
        place = &(*place)->older;
    }
    item->fresh = 0;
}

/* `clear` has an empty target, and takes objects and textures. */
static void sweep(scast_journal *journal, const char *start) {
    for (scast_entry *entry = journal->entries.first, *kept = NULL; entry;) {
        char kind = entry->target[0];
        bool swept = entry->effect != SCAST_CLEARS &&
                     (kind == SCAST_OBJECT || kind == SCAST_TEXTURE) &&
                     strncmp(entry->target, start, strlen(start)) == 0;
        if (swept) {
            discard_all(journal, find(journal, entry->target));
        } else if (entry->effect == SCAST_CLEARS && strcmp(entry->target, start) == 0) {
            journal->size -= cost(entry);
            scast_list_remove(&journal->entries, entry);
            scast_entry_release(entry, NULL);
        } else {
            kept = entry;
        }
        entry = kept ? kept->next : journal->entries.first;
    }
}

static bool is_named(const scast_journal *journal, const char *texture) {
    uint64_t hash = scast_hash(texture, strlen(texture), 0);
    for (const scast_entry *entry = journal->entries.first; entry; entry = entry->next)
        if (entry->texture == hash)
            return true;
    return false;
}

/* Discards what an entry that makes or removes its target outdates. A new creation may take the
 * place of the old, so that calls which name the target still find it. Returns the entry to go
 * after. */
static scast_entry *replace(scast_journal *journal, target *item, const scast_entry *entry) {
    scast_entry *oldest = item->newest;
    while (oldest->older)
        oldest = oldest->older;
    bool in_place = oldest->effect == SCAST_CREATES && entry->effect == SCAST_CREATES &&
                    entry->target[0] != SCAST_SETTING && entry->texture == oldest->texture;
    scast_entry *previous = oldest->previous;
    discard_all(journal, item);
    return in_place ? previous : journal->entries.last;
}

/* The server may refuse a new creation. So of those that wait for it, the first stays, and any
 * under half the new one's size, each with the calls that follow it. */
static void replace_waiting(scast_journal *journal, target *item, const scast_entry *entry) {
    /* A texture's removal would be refused if the call that let go of it has been left out. */
    if (item->newest->effect == SCAST_REMOVES && entry->target[0] == SCAST_TEXTURE)
        discard(journal, item, &item->newest);
    const scast_entry *last = NULL;
    for (scast_entry *earlier = item->newest; earlier; earlier = earlier->older) {
        if (earlier->effect != SCAST_CREATES)
            continue;
        if (last && entry->size > 2 * last->size)
            break;
        for (const scast_entry *kept = last ? last->older : item->newest; item->newest != kept;)
            discard(journal, item, &item->newest);
        last = earlier;
    }
    item->shape = (scast_shape){.rows = SCAST_OTHER_ROWS};
}

static void attach(scast_journal *journal, target *item, scast_entry *entry,
                   scast_entry *previous) {
    insert_after(&journal->entries, previous, entry);
    journal->size += cost(entry);
    if (!item)
        return;
    scast_shape_note(&item->shape, entry);
    entry->older = item->newest;
    item->newest = entry;
    item->count++;
    item->size += cost(entry);
    item->fresh += cost(entry);
}

static void add(scast_journal *journal, scast_entry *entry, bool coalesce) {
    scast_effect effect = entry->effect;
    bool named = effect != SCAST_QUERIES && effect != SCAST_CLEARS;
    target *item = named ? find(journal, entry->target) : NULL;
    if (coalesce && effect == SCAST_CLEARS)
        sweep(journal, entry->target);
    scast_entry *previous = journal->entries.last;
    bool in_use = effect == SCAST_REMOVES && entry->target[0] == SCAST_TEXTURE &&
                  is_named(journal, entry->target);
    bool is_untried =
        effect == SCAST_CREATES && !journal->whole && entry->target[0] != SCAST_SETTING;
    if (coalesce && item && is_untried) {
        replace_waiting(journal, item, entry);
        previous = journal->entries.last;
    } else if (coalesce && item && !in_use &&
               (effect == SCAST_CREATES || effect == SCAST_REMOVES)) {
        previous = replace(journal, item, entry);
        entry->quiet |= effect == SCAST_REMOVES; /* the server may never hear of its target */
    }
    bool builds = effect == SCAST_SETS || effect == SCAST_EDITS;
    bool of_use =
        effect == SCAST_CREATES || in_use || (builds && (item || entry->target[0] != SCAST_OBJECT));
    if (journal->whole && !of_use) {
        scast_entry_release(entry, journal->spares);
        return;
    }
    item = named ? find_or_add(journal, entry->target) : NULL;
    if (named && !item) {
        journal->lost++;
        scast_entry_release(entry, NULL);
        return;
    }
    attach(journal, item, entry, previous);
    if (coalesce && item &&
        item->fresh >= item->count * sizeof *entry / 8) /* so it costs little a call */
        coalesce_target(journal, item);
}

void scast_journal_add(scast_journal *journal, scast_entry *entry, bool coalesce) {
    scast_list earlier = {0};
    if (coalesce && journal->raw)
        scast_journal_drain(journal, &earlier);
    scast_list_append(&earlier, entry);
    while ((entry = scast_list_take(&earlier)))
        add(journal, entry, coalesce);
    journal->raw |= !coalesce;
    journal->coalesced |= coalesce;
}

/* The call that let go of a texture may have been left out for a later one. */
static void put_off_texture_removals(scast_journal *journal) {
    scast_list removals = {0};
    for (scast_entry *entry = journal->entries.first, *next = NULL; entry; entry = next) {
        next = entry->next;
        if (entry->effect != SCAST_REMOVES || entry->target[0] != SCAST_TEXTURE ||
            find(journal, entry->target)->newest != entry)
            continue;
        scast_list_remove(&journal->entries, entry);
        scast_list_append(&removals, entry);
    }
    for (scast_entry *entry; (entry = scast_list_take(&removals));)
        scast_list_append(&journal->entries, entry);
}

void scast_journal_drain(scast_journal *journal, scast_list *list) {
    if (journal->coalesced)
        put_off_texture_removals(journal);
    while (journal->targets)
        forget(journal, *(target **)journal->targets);
    for (scast_entry *entry; (entry = scast_list_take(&journal->entries));)
        scast_list_append(list, entry);
    journal->size = 0;
    journal->raw = journal->coalesced = false;
}

bool scast_journal_wants_copy(scast_journal *journal, const char *name) {
    target *item = find(journal, name);
    if (!item || !item->newest->partial || item->size < LEAST_COPIED || item->size < item->copy_at)
        return false;
    bool first = !item->copy_at; /* the object itself may be most of it */
    item->copy_at = 2 * item->size;
    return !first;
}

static void leave_out(msgpack_object map, const char *key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (scast_is_text(map.via.map.ptr[i].key, key))
            map.via.map.ptr[i].val.type = MSGPACK_OBJECT_NIL;
}

/* `get` gives the range in effect, which would stop following the values, and no animations. */
void scast_journal_take_copy(scast_journal *journal, const char *name, msgpack_object copy,
                             size_t most) {
    target *item = find(journal, name);
    if (!item || copy.type != MSGPACK_OBJECT_MAP)
        return;
    scast_entry *oldest = item->newest;
    bool own_range = oldest->sets_range;
    for (; oldest->older; oldest = oldest->older)
        own_range |= oldest->older->sets_range;
    if (!own_range)
        leave_out(scast_field(copy, "style"), "range");
    for (msgpack_object_kv *pair = copy.via.map.ptr; pair < copy.via.map.ptr + copy.via.map.size;
         pair++)
        if (scast_is_text(pair->key, "count")) {
            pair->key.via.str = (msgpack_object_str){2, "id"};
            pair->val = (msgpack_object){MSGPACK_OBJECT_STR,
                                         {.str = {(uint32_t)strlen(name + 1), name + 1}}};
        }
    scast_entry *entry = scast_entry_make("create", copy);
    if (entry && entry->size > most) {
        scast_entry_release(entry, NULL);
        return;
    }
    if (!entry)
        return;
    insert_after(&journal->entries, oldest->previous, entry);
    scast_entry **place = &item->newest;
    while (*place)
        if ((*place)->loops)
            place = &(*place)->older;
        else
            discard(journal, item, place);
    *place = entry;
    item->count++;
    item->size += cost(entry);
    journal->size += cost(entry);
    item->copy_at = 2 * item->size;
}
