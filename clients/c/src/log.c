#include "log.h"

#include "thin.h"
#include "values.h"

#include <search.h>
#include <string.h>

/* A subject's history is its entries that are needed only because later ones build on them. */
enum { MOST_HISTORY = 256 << 20, LEAST_COPIED = 1 << 20 };

typedef struct {
    char name[sizeof((scast_entry *)0)->subject]; /* first, as the tree's key */
    scast_entry *newest;
    scast_shape shape;
    size_t count, size, fresh; /* `fresh` is the size that has come since it was thinned */
    size_t copy_at;
} subject;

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

static subject *find(scast_log *log, const char *name) {
    subject **found = tfind(name, &log->subjects, compare);
    return found ? *found : NULL;
}

static subject *find_or_add(scast_log *log, const char *name) {
    subject *item = find(log, name);
    if (item || !(item = malloc(sizeof *item)))
        return item;
    *item = (subject){.shape.rows = SCAST_OTHER_ROWS};
    memcpy(item->name, name, strlen(name));
    if (tsearch(item, &log->subjects, compare))
        return item;
    free(item);
    return NULL;
}

static void forget(scast_log *log, subject *item) {
    tdelete(item, &log->subjects, compare);
    free(item);
}

/* `place` is what points to it among its subject's. */
static void discard(scast_log *log, subject *item, scast_entry **place) {
    scast_entry *entry = *place;
    *place = entry->older;
    item->count--;
    item->size -= cost(entry);
    log->size -= cost(entry);
    scast_list_remove(&log->entries, entry);
    scast_entry_release(entry, log->spares);
}

static void discard_all(scast_log *log, subject *item) {
    while (item->newest)
        discard(log, item, &item->newest);
    forget(log, item);
}

static void thin_subject(scast_log *log, subject *item) {
    scast_pass pass;
    scast_pass_init(&pass);
    size_t history = 0;
    for (scast_entry **place = &item->newest; *place;) {
        scast_verdict verdict = scast_pass_judge(&pass, *place);
        bool is_lost = verdict == SCAST_HISTORY && history > MOST_HISTORY;
        log->lost += is_lost;
        if (verdict == SCAST_NEEDLESS || is_lost) {
            discard(log, item, place);
            continue;
        }
        history += verdict == SCAST_HISTORY ? cost(*place) : 0;
        scast_pass_keep(&pass, *place);
        place = &(*place)->older;
    }
    item->fresh = 0;
}

/* `clear` has an empty subject, and takes objects and textures. */
static void sweep(scast_log *log, const char *start) {
    for (scast_entry *entry = log->entries.first, *kept = NULL; entry;) {
        char kind = entry->subject[0];
        bool swept = entry->effect != SCAST_SWEEPS &&
                     (kind == SCAST_OBJECT || kind == SCAST_TEXTURE) &&
                     strncmp(entry->subject, start, strlen(start)) == 0;
        if (swept) {
            discard_all(log, find(log, entry->subject));
        } else if (entry->effect == SCAST_SWEEPS && strcmp(entry->subject, start) == 0) {
            log->size -= cost(entry);
            scast_list_remove(&log->entries, entry);
            scast_entry_release(entry, NULL);
        } else {
            kept = entry;
        }
        entry = kept ? kept->next : log->entries.first;
    }
}

static bool is_named(const scast_log *log, const char *texture) {
    uint64_t hash = scast_hash(texture, strlen(texture), 0);
    for (const scast_entry *entry = log->entries.first; entry; entry = entry->next)
        if (entry->texture == hash)
            return true;
    return false;
}

/* Discards what an entry that makes or removes its subject outdates. A new making may take the
 * place of the old, so that calls which name the subject still find it. Returns the entry to go
 * after. */
static scast_entry *replace(scast_log *log, subject *item, const scast_entry *entry) {
    scast_entry *oldest = item->newest;
    while (oldest->older)
        oldest = oldest->older;
    bool in_place = oldest->effect == SCAST_MAKES && entry->effect == SCAST_MAKES &&
                    entry->subject[0] != SCAST_SETTING && entry->texture == oldest->texture;
    scast_entry *previous = oldest->previous;
    discard_all(log, item);
    return in_place ? previous : log->entries.last;
}

/* The server may refuse a new making. So of those that wait for it, the first stays, and any under
 * half the new one's size, each with the calls that follow it. */
static void replace_waiting(scast_log *log, subject *item, const scast_entry *entry) {
    /* A texture's removal would be refused if the call that let go of it has been left out. */
    if (item->newest->effect == SCAST_REMOVES && entry->subject[0] == SCAST_TEXTURE)
        discard(log, item, &item->newest);
    const scast_entry *last = NULL;
    for (scast_entry *earlier = item->newest; earlier; earlier = earlier->older) {
        if (earlier->effect != SCAST_MAKES)
            continue;
        if (last && entry->size > 2 * last->size)
            break;
        for (const scast_entry *kept = last ? last->older : item->newest; item->newest != kept;)
            discard(log, item, &item->newest);
        last = earlier;
    }
    item->shape = (scast_shape){.rows = SCAST_OTHER_ROWS};
}

static void attach(scast_log *log, subject *item, scast_entry *entry, scast_entry *previous) {
    insert_after(&log->entries, previous, entry);
    log->size += cost(entry);
    if (!item)
        return;
    scast_shape_note(&item->shape, entry);
    entry->older = item->newest;
    item->newest = entry;
    item->count++;
    item->size += cost(entry);
    item->fresh += cost(entry);
}

static void add(scast_log *log, scast_entry *entry, bool thin) {
    scast_effect effect = entry->effect;
    bool named = effect != SCAST_ASKS && effect != SCAST_SWEEPS;
    subject *item = named ? find(log, entry->subject) : NULL;
    if (thin && effect == SCAST_SWEEPS)
        sweep(log, entry->subject);
    scast_entry *previous = log->entries.last;
    bool in_use = effect == SCAST_REMOVES && entry->subject[0] == SCAST_TEXTURE &&
                  is_named(log, entry->subject);
    bool is_untried = effect == SCAST_MAKES && !log->whole && entry->subject[0] != SCAST_SETTING;
    if (thin && item && is_untried) {
        replace_waiting(log, item, entry);
        previous = log->entries.last;
    } else if (thin && item && !in_use && (effect == SCAST_MAKES || effect == SCAST_REMOVES)) {
        previous = replace(log, item, entry);
        entry->quiet |= effect == SCAST_REMOVES; /* the server may never hear of its subject */
    }
    bool builds = effect == SCAST_SETS || effect == SCAST_EDITS;
    bool of_use =
        effect == SCAST_MAKES || in_use || (builds && (item || entry->subject[0] != SCAST_OBJECT));
    if (log->whole && !of_use) {
        scast_entry_release(entry, log->spares);
        return;
    }
    item = named ? find_or_add(log, entry->subject) : NULL;
    if (named && !item) {
        log->lost++;
        scast_entry_release(entry, NULL);
        return;
    }
    attach(log, item, entry, previous);
    if (thin && item &&
        item->fresh >= item->count * sizeof *entry / 8) /* so it costs little a call */
        thin_subject(log, item);
}

void scast_log_add(scast_log *log, scast_entry *entry, bool thin) {
    scast_list earlier = {0};
    if (thin && log->raw)
        scast_log_drain(log, &earlier);
    scast_list_append(&earlier, entry);
    while ((entry = scast_list_take(&earlier)))
        add(log, entry, thin);
    log->raw |= !thin;
    log->thinned |= thin;
}

/* The call that let go of a texture may have been left out for a later one. */
static void put_off_texture_removals(scast_log *log) {
    scast_list removals = {0};
    for (scast_entry *entry = log->entries.first, *next = NULL; entry; entry = next) {
        next = entry->next;
        if (entry->effect != SCAST_REMOVES || entry->subject[0] != SCAST_TEXTURE ||
            find(log, entry->subject)->newest != entry)
            continue;
        scast_list_remove(&log->entries, entry);
        scast_list_append(&removals, entry);
    }
    for (scast_entry *entry; (entry = scast_list_take(&removals));)
        scast_list_append(&log->entries, entry);
}

void scast_log_drain(scast_log *log, scast_list *list) {
    if (log->thinned)
        put_off_texture_removals(log);
    while (log->subjects)
        forget(log, *(subject **)log->subjects);
    for (scast_entry *entry; (entry = scast_list_take(&log->entries));)
        scast_list_append(list, entry);
    log->size = 0;
    log->raw = log->thinned = false;
}

bool scast_log_wants_copy(scast_log *log, const char *name) {
    subject *item = find(log, name);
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
void scast_log_take_copy(scast_log *log, const char *name, msgpack_object copy, size_t most) {
    subject *item = find(log, name);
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
    insert_after(&log->entries, oldest->previous, entry);
    scast_entry **place = &item->newest;
    while (*place)
        if ((*place)->loops)
            place = &(*place)->older;
        else
            discard(log, item, place);
    *place = entry;
    item->count++;
    item->size += cost(entry);
    log->size += cost(entry);
    item->copy_at = 2 * item->size;
}
