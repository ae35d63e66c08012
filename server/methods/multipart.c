#include "server/methods/multipart.h"

#include "renderer/model/chunk_stats.h"
#include "server/methods/column_args.h"
#include "server/methods/elements.h"
#include "server/methods/restore_history.h"

// What a part's `part` is prepared as.
typedef struct JoinedParts {
    bool early;
    size_t message_count;
    const RawMessage *messages;
} JoinedParts;

static bool is_edit(const Call *call) {
    return call->method < METHOD_COUNT && METHODS[call->method].edits;
}

static const Arg *part_of(const Call *call) {
    return is_edit(call) && call->args && arg_given(&call->args[EDIT_PART]) ? &call->args[EDIT_PART]
                                                                            : NULL;
}

static const JoinedParts *joined_of(const Call *call) {
    return part_of(call) ? part_of(call)->prepared : NULL;
}

bool call_is_stray_part(const Call *call) {
    return part_of(call) && !joined_of(call);
}

bool call_is_early_part(const Call *call) {
    return joined_of(call) && joined_of(call)->early;
}

size_t call_earlier_messages(const Call *call, const RawMessage **messages) {
    const JoinedParts *joined = joined_of(call);
    *messages = joined ? joined->messages : NULL;
    return joined ? joined->message_count : 0;
}

void multipart_finish(Multipart *multipart) {
    for (size_t i = 0; i < multipart->messages.count; i++)
        mem_release(multipart->messages.items[i].block);
    mem_release(multipart->rows);
    mem_release(multipart->keys);
    mem_release(multipart->history);
    DYN_ARRAY_FINISH(&multipart->indices);
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        for (int key = 0; key < MOST_ARRAY_KEYS; key++) {
            PieceList *list = &multipart->pieces[table][key];
            for (size_t i = 0; i < list->count; i++)
                mem_release(list->items[i]);
            DYN_ARRAY_FINISH(list);
        }
    DYN_ARRAY_FINISH(&multipart->messages);
    *multipart = (Multipart){0};
}

bool part_check_turn(int index, int count, bool follows, Error *error) {
    if (index >= count)
        return INVALID(error, "part: expected [index, count] with the index below the count");
    return follows || INVALID(error,
                              "part: [%d, %d] does not follow the part before it, which failed or "
                              "was not sent; nothing has changed",
                              index, count);
}

static bool take_turn(Multipart *multipart, const Call *call, Error *error) {
    int index = arg_int(part_of(call)), count = (int)part_of(call)->number[1];
    Text id = call->args[EDIT_ID].text;
    if (!index) {
        multipart_finish(multipart);
        *multipart = (Multipart){.rows = sprites_create(), .method = call->method, .count = count};
        if (!multipart->rows || !(multipart->rows->id = text_copy(id)))
            return false;
    }
    bool follows = multipart->rows && multipart->next == index && multipart->count == count &&
                   multipart->method == call->method && text_equal(*multipart->rows->id, id);
    if (!part_check_turn(index, count, follows, error))
        return false;
    multipart->next++;
    return true;
}

// NULL unless the call has an array for this key.
static Arg *array_of(const Arg *args, int table, int key) {
    const ElementMap *map = &ELEMENT_MAPS[table];
    Arg *keys = (Arg *)args[map->key].keys;
    return keys && key < map->array_keys && keys[key].prepared ? &keys[key] : NULL;
}

static bool check_only_rows(const Arg *args, const Columns *columns, Error *error) {
    bool more = args[EDIT_STYLE].sent || args[EDIT_TRANSFORM].sent || arg_sent(&args[EDIT_OFFSET]);
    more |= columns->drops_data;
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        for (uint64_t sent = args[ELEMENT_MAPS[table].key].sent; sent;)
            more |= !array_of(args, table, next_key(&sent));
    more |= !history_has_only_rows(&args[EDIT_HISTORY]);
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        more |= !sent->prepared;
    return !more || INVALID(error, "part: only the last part may hold anything but rows");
}

static bool add_rows(Sprites *rows, const Columns *columns, Error *error) {
    Selection added = {rows->count, columns->count, NULL};
    return columns_match(rows, columns, error) && rows_extend(rows, added.count) &&
           columns_write(rows, columns, added);
}

// They are joined as a column of `data` is.
static bool join_keys(Multipart *multipart, const Arg *keys, bool last, Arena *arena,
                      Error *error) {
    if (!arg_given(keys))
        return !multipart->keys || INVALID(error, "keys: missing, but an earlier part has it");
    if (!multipart->keys && !(multipart->keys = sprites_create()))
        return false;
    const Prepared *prepared = keys->prepared;
    Columns column = {.count = prepared->rows->count,
                      .sent = {{prepared, OF_KEYS, text_of("keys")}}};
    column.end = column.sent + 1;
    return add_rows(multipart->keys, &column, error) &&
           (!last || columns_take_all(&column, multipart->keys, arena, error));
}

static bool hand_over_pieces(const PieceList *list, const ElementMap *map, int key, Arg *array,
                             Arena *arena, Error *error) {
    if (!array)
        return INVALID(error, "%s.%s: missing, but an earlier part has it", map->name,
                       map->keys[key].name);
    const Rows *whole = arena_hold(arena, rows_concatenate(list->items, list->count));
    array->prepared = whole;
    if (!whole || key != ELEMENT_CORNERS)
        return whole;
    rows_update_stats(whole);
    return check_element_count(map, whole->count, error);
}

static bool join_elements(Multipart *multipart, const Arg *args, bool last, Arena *arena,
                          Error *error) {
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        for (int key = 0; key < MOST_ARRAY_KEYS; key++) {
            Arg *array = array_of(args, table, key);
            PieceList *list = &multipart->pieces[table][key];
            if (array && !DYN_ARRAY_PUSH(list, mem_retain(array->prepared)))
                return false;
            if (last && list->count &&
                !hand_over_pieces(list, &ELEMENT_MAPS[table], key, array, arena, error))
                return false;
        }
    return true;
}

static bool add_lists(Multipart *multipart, const Arg *args) {
    const size_t *indices = args[EDIT_INDICES].prepared;
    for (size_t i = 0; indices && i < args[EDIT_INDICES].array.shape[0]; i++)
        if (!DYN_ARRAY_PUSH(&multipart->indices, indices[i]))
            return false;
    return history_extend(&multipart->history, args[EDIT_HISTORY].prepared);
}

bool raw_message_keep(RawMessage *kept, RawMessage raw) {
    if (!mem_retain(raw.block))
        raw.block = raw.bytes.data = mem_copy(raw.bytes.data, raw.bytes.size);
    *kept = raw;
    return raw.block;
}

static bool keep_message(Multipart *multipart, RawMessage raw) {
    return DYN_ARRAY_RESERVE(&multipart->messages, multipart->messages.count + 1) &&
           raw_message_keep(&multipart->messages.items[multipart->messages.count++], raw);
}

static bool hand_over_lists(Multipart *multipart, Arg *args, Arena *arena, Error *error) {
    Arg *indices = &args[EDIT_INDICES];
    if (multipart->indices.count && !arg_given(indices))
        return INVALID(error, "indices: missing, but an earlier part has it");
    if (multipart->history && !arg_given(&args[EDIT_HISTORY]))
        return INVALID(error, "history: missing, but an earlier part has it");
    if (multipart->history &&
        !(args[EDIT_HISTORY].prepared = arena_hold(arena, mem_retain(multipart->history))))
        return false;
    if (multipart->indices.count) {
        indices->array.shape[0] = multipart->indices.count;
        indices->prepared = arena_hold(arena, mem_retain(multipart->indices.items));
        if (!indices->prepared)
            return false;
    }
    return true;
}

static bool hand_over_messages(Multipart *multipart, JoinedParts *joined, Arena *arena) {
    for (size_t i = 0; i < multipart->messages.count; i++)
        if (!arena_hold(arena, mem_retain(multipart->messages.items[i].block)))
            return false;
    joined->message_count = multipart->messages.count;
    joined->messages = arena_hold(arena, mem_retain(multipart->messages.items));
    return joined->messages || !joined->message_count;
}

static bool join(Multipart *multipart, Call *call, Arena *arena, const RawMessage *raw) {
    Arg *args = call->args;
    Error *error = &call->error;
    Columns columns;
    JoinedParts *joined = arena_alloc(arena, sizeof *joined);
    if (!joined || !take_turn(multipart, call, error) ||
        !columns_read(&columns, multipart->rows, args, error))
        return false;
    args[EDIT_PART].prepared = joined;
    joined->early = multipart->next < multipart->count;
    if ((joined->early && !check_only_rows(args, &columns, error)) ||
        !add_rows(multipart->rows, &columns, error) || !add_lists(multipart, args) ||
        !join_elements(multipart, args, !joined->early, arena, error) ||
        !join_keys(multipart, &args[EDIT_KEYS], !joined->early, arena, error))
        return false;
    if (joined->early)
        return !raw || keep_message(multipart, *raw);
    return columns_take_all(&columns, multipart->rows, arena, error) &&
           hand_over_lists(multipart, args, arena, error) &&
           hand_over_messages(multipart, joined, arena);
}

void multipart_join(Multipart *multipart, Call *call, Arena *arena, const RawMessage *raw) {
    // An edit that could not be decoded may have been a first part, which ends what came before.
    if (!part_of(call) && (!is_edit(call) || call->args))
        return;
    if (!call->error.code && !join(multipart, call, arena, raw) && !call->error.code)
        error_set_no_memory(&call->error);
    if (call->error.code || !call_is_early_part(call))
        multipart_finish(multipart);
}
