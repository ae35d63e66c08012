#include "journal_entry.h"

#include "msgpack_values.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_SPARE = 1 << 17, MOST_SPARES = 4 };

static const struct {
    const char *name;
    char target;
    scast_effect effect;
} methods[] = {
    {"create", SCAST_OBJECT, SCAST_CREATES},   {"update", SCAST_OBJECT, SCAST_SETS},
    {"animate", SCAST_OBJECT, SCAST_SETS},     {"append", SCAST_OBJECT, SCAST_EDITS},
    {"remove", SCAST_OBJECT, SCAST_REMOVES},   {"clear", 0, SCAST_CLEARS},
    {"texture", SCAST_TEXTURE, SCAST_CREATES}, {"control", SCAST_CONTROL, SCAST_SETS},
    {"camera", SCAST_SETTING, SCAST_SETS},     {"view", SCAST_SETTING, SCAST_SETS},
    {"clock", SCAST_SETTING, SCAST_SETS},      {"step", SCAST_SETTING, SCAST_CREATES},
    {"timeline", SCAST_SETTING, SCAST_SETS},   {"subscribe", SCAST_SETTING, SCAST_CREATES},
};

/* FNV-1a. */
uint64_t scast_hash(const void *bytes, size_t size, uint64_t before) {
    uint64_t hash = before ^ 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

static uint64_t hash_text(msgpack_object text, uint64_t before) {
    return scast_hash(scast_text_of(text).ptr, scast_text_of(text).size, before);
}

/* A whole number stands for its digits. */
static void name_target(char *target, size_t room, char kind, msgpack_object id) {
    msgpack_object_str text = scast_text_of(id);
    if (scast_count_of(id) >= 0)
        (void)snprintf(target, room, "%c%lld", kind, (long long)scast_count_of(id));
    else
        (void)snprintf(target, room, "%c%.*s", kind, (int)text.size, text.ptr);
}

/* -1 for what is no column. */
static int64_t rows_of(msgpack_object column) {
    return column.type == MSGPACK_OBJECT_ARRAY ? column.via.array.size
                                               : scast_count_of(scast_at(column, "shape.0"));
}

static void describe_removal(scast_entry *entry, msgpack_object args) {
    static const struct {
        const char *key;
        char target;
    } others[] = {{"prefix", SCAST_OBJECT}, {"texture", SCAST_TEXTURE}, {"control", SCAST_CONTROL}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (scast_has(args, others[i].key))
            name_target(entry->target, sizeof entry->target, others[i].target,
                        scast_field(args, others[i].key));
    if (scast_has(args, "prefix"))
        entry->effect = SCAST_CLEARS;
    if (scast_has(args, "indices"))
        entry->effect = SCAST_EDITS;
}

static scast_key *add_key(scast_entry *entry, msgpack_object_kv pair, uint64_t part, uint64_t how) {
    uint64_t name = hash_text(pair.key, part + (pair.val.type == MSGPACK_OBJECT_NIL));
    entry->keys[entry->key_count] = (scast_key){.name = name, .exact = name ^ how, .form = name};
    return &entry->keys[entry->key_count++];
}

/* `rows` says which rows the columns are for, and is 0 for all. */
static void add_part(scast_entry *entry, msgpack_object_kv part, uint64_t how, uint64_t rows) {
    bool data = scast_is_text(part.key, "data"), sprites = scast_is_text(part.key, "sprites");
    for (uint32_t i = 0; i < part.val.via.map.size; i++) {
        msgpack_object_kv pair = part.val.via.map.ptr[i];
        int64_t count = rows_of(pair.val), width = scast_count_of(scast_at(pair.val, "shape.1"));
        uint64_t span = (data || sprites) && rows ? scast_hash(&count, sizeof count, rows) : 0;
        scast_key *key = add_key(entry, pair, hash_text(part.key, 0), how ^ span);
        if (!data && !sprites)
            continue;
        bool is_twin = sprites && scast_is_text(pair.key, "size_px");
        key->slot = is_twin ? scast_hash("size", 4, 0) : hash_text(pair.key, data);
        key->form = scast_hash(&width, sizeof width, key->name + scast_has(pair.val, "dtype"));
        entry->drops_data |= data && pair.val.type == MSGPACK_OBJECT_NIL;
    }
}

/* This has a slot of its own, so only a call that sweeps alike can stand in for it. */
static void add_sweep(scast_entry *entry, msgpack_object key) {
    scast_key *added = add_key(entry, (msgpack_object_kv){.key = key}, 0, 0);
    added->slot = added->name;
    entry->sweeps_columns = true;
}

/* What a control's `value` or a timeline's `step` may be depends on most of their other keys. */
static void describe_setting(scast_entry *entry, msgpack_object args) {
    bool has_limits = entry->target[0] == SCAST_CONTROL || strcmp(entry->method, "timeline") == 0;
    static const char *const limits[] = {"type", "min", "max", "options", "steps"};
    for (uint32_t i = 0; i < args.via.map.size; i++) {
        msgpack_object_kv pair = args.via.map.ptr[i];
        scast_key *key = add_key(entry, pair, 0, 0);
        for (size_t k = 0; has_limits && k < sizeof limits / sizeof *limits; k++)
            if (scast_is_text(pair.key, limits[k])) {
                key->slot = key->name;
                key->form = hash_text(pair.val, 0);
                entry->recolumns = true;
            }
    }
}

static void describe_object(scast_entry *entry, msgpack_object args) {
    bool animates = strcmp(entry->method, "animate") == 0;
    int64_t offset = scast_count_of(scast_field(args, "offset"));
    uint64_t rows = offset >= 0 ? scast_hash(&offset, sizeof offset, 0) : 0;
    static uint64_t _Atomic unique;
    if (scast_has(args, "indices")) /* only a whole column outdates these */
        rows = scast_hash(&(uint64_t){++unique}, sizeof(uint64_t), 1);
    for (uint32_t i = 0; i < args.via.map.size; i++) {
        msgpack_object_kv part = args.via.map.ptr[i];
        if (part.val.type == MSGPACK_OBJECT_MAP && !scast_is_text(part.key, "indices"))
            add_part(entry, part, animates, rows);
        else if (part.val.type == MSGPACK_OBJECT_NIL && scast_is_text(part.key, "data"))
            add_sweep(entry, part.key);
        else if (part.val.type == MSGPACK_OBJECT_NIL)
            add_key(entry, part, 0, 0);
    }
    entry->drops_data |= entry->sweeps_columns;
    entry->some_rows = entry->effect == SCAST_EDITS || rows || animates;
    int64_t count = rows_of(scast_at(args, "sprites.position"));
    entry->partial = entry->effect == SCAST_EDITS || rows || (animates && count >= 0) ||
                     (scast_has(args, "links") && count < 0);
    if (entry->effect == SCAST_EDITS)
        entry->rows = SCAST_OTHER_ROWS;
    else if (count >= 0 && !entry->partial)
        entry->rows = count;
    if (entry->rows == 0)
        add_sweep(entry, (msgpack_object){0});
    entry->loops = scast_has(args, "loop") && !scast_is_text(scast_field(args, "loop"), "once");
    msgpack_object style = scast_field(args, "style"), texture = scast_field(style, "texture");
    entry->sets_range = scast_has(style, "range");
    entry->names_data = scast_has(style, "color_by") || scast_has(style, "where");
    char name[sizeof entry->target];
    name_target(name, sizeof name, SCAST_TEXTURE, texture);
    entry->texture = texture.type == MSGPACK_OBJECT_NIL ? 0 : scast_hash(name, strlen(name), 0);
}

static void describe(scast_entry *entry, msgpack_object method, msgpack_object args) {
    size_t known = 0, count = sizeof methods / sizeof *methods;
    while (known < count && !scast_is_text(method, methods[known].name))
        known++;
    /* With no keys, these only read. */
    if (known == count || (!args.via.map.size && methods[known].effect == SCAST_SETS))
        return;
    char kind = methods[known].target;
    entry->method = methods[known].name;
    entry->effect = methods[known].effect;
    name_target(entry->target, sizeof entry->target, kind,
                kind == SCAST_SETTING ? method : scast_field(args, "id"));
    if (entry->effect == SCAST_REMOVES)
        describe_removal(entry, args);
    if (entry->target[0] == SCAST_OBJECT)
        describe_object(entry, args);
    else
        describe_setting(entry, args);
}

static size_t most_keys(msgpack_object args) {
    size_t count = 1 + args.via.map.size;
    for (uint32_t i = 0; i < args.via.map.size; i++)
        if (args.via.map.ptr[i].val.type == MSGPACK_OBJECT_MAP)
            count += args.via.map.ptr[i].val.via.map.size;
    return count;
}

/* Takes over `bytes`, a request whose arguments are a map. */
static scast_entry *wrap(char *bytes, size_t size, size_t capacity) {
    msgpack_unpacked call = {0};
    scast_entry *entry = NULL;
    if (bytes && msgpack_unpack_next(&call, bytes, size, NULL) == MSGPACK_UNPACK_SUCCESS) {
        msgpack_object args = scast_at(call.data, "3.0");
        entry = malloc(sizeof *entry + most_keys(args) * sizeof(scast_key));
        if (entry) {
            *entry = (scast_entry){.bytes = bytes,
                                   .size = size,
                                   .capacity = capacity,
                                   .method = "",
                                   .rows = SCAST_SAME_ROWS};
            describe(entry, scast_item(call.data, 2), args);
        }
    }
    msgpack_unpacked_destroy(&call);
    if (!entry)
        free(bytes);
    return entry;
}

/* A new one has room to spare, for an object that grows. */
static char *find_buffer(size_t size, size_t *capacity, scast_entry **spares) {
    for (; *spares; spares = &(*spares)->spare) {
        scast_entry *spare = *spares;
        if (spare->capacity < size || spare->capacity > 2 * size)
            continue;
        char *bytes = spare->bytes;
        *capacity = spare->capacity;
        *spares = spare->spare;
        free(spare);
        return bytes;
    }
    *capacity = size + size / 8;
    return malloc(*capacity);
}

scast_entry *scast_entry_copy(const scast_message *message, scast_entry **spares) {
    size_t capacity = 0, at = 0;
    char *bytes = find_buffer(message->size, &capacity, spares);
    const struct iovec *parts = msgpack_vrefbuffer_vec(&message->parts);
    for (size_t i = 0; bytes && i < msgpack_vrefbuffer_veclen(&message->parts); i++) {
        memcpy(bytes + at, parts[i].iov_base, parts[i].iov_len);
        at += parts[i].iov_len;
    }
    return wrap(bytes, at, capacity);
}

scast_entry *scast_entry_make(const char *method, msgpack_object args) {
    scast_message message;
    if (args.type != MSGPACK_OBJECT_MAP || !scast_message_init(&message))
        return NULL;
    scast_message_begin(&message, method, true);
    msgpack_pack_object(&message.packer, args);
    scast_entry *entry = message.status ? NULL : scast_entry_copy(&message, &(scast_entry *){NULL});
    scast_message_finish(&message);
    if (entry)
        entry->quiet = true;
    return entry;
}

void scast_entry_release(scast_entry *entry, scast_entry **spares) {
    if (spares && entry->capacity >= LEAST_SPARE) {
        entry->spare = *spares;
        *spares = entry;
        for (int kept = 0; *spares && kept < MOST_SPARES; kept++)
            spares = &(*spares)->spare;
        entry = *spares;
        *spares = NULL;
    }
    if (entry)
        free(entry->bytes);
    free(entry);
}
