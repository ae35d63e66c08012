// Moves `links` between the wire and an object.
#include "server/methods/handlers.h"
#include "server/methods/key_codec.h"
#include "server/methods/style.h"

bool prepare_links(const Arg *links, const Source *source, Error *error) {
    Arg *pairs = links->keys ? (Arg *)&links->keys[LINKS_PAIRS] : NULL;
    if (!pairs || !arg_given(pairs) || pairs->count)
        return true;
    if (pairs->array.shape[0] > LIMIT_LINKS)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "links.pairs: %zu links, but the limit is %d",
                    pairs->array.shape[0], LIMIT_LINKS);
    List *list = list_create(array_length(&pairs->array));
    if (!prepare_block(pairs, list, source, error))
        return false;
    for (size_t first = 0; first < list->count; first += RUN_ROWS) {
        double rows[RUN_ROWS];
        size_t count = run_length(first, list->count);
        array_read(&pairs->array, first, count, rows);
        for (size_t i = 0; i < count; i++) {
            if (!(rows[i] >= 0 && rows[i] <= UINT32_MAX && rows[i] == (double)(int64_t)rows[i]))
                return INVALID(error, "links.pairs[%zu]: %.15g is no row number", (first + i) / 2,
                               rows[i]);
            list->items[first + i] = (uint32_t)rows[i];
        }
    }
    return true;
}

static bool check_pairs(const List *pairs, size_t count, Error *error) {
    for (size_t i = 0; pairs && i < pairs->count; i++)
        if (pairs->items[i] >= count)
            return INVALID(error, "links.pairs[%zu]: row %u is missing; the object has %zu rows",
                           i / 2, pairs->items[i], count);
    return true;
}

static void set_width(Links *links, const Arg *args) {
    bool world = arg_given(&args[LINKS_SIZE]);
    bool cleared = arg_sent(&args[links->size_px ? LINKS_SIZE_PX : LINKS_SIZE]);
    if (!world && !arg_given(&args[LINKS_SIZE_PX]) && !cleared)
        return;
    links->size = args[world ? LINKS_SIZE : LINKS_SIZE_PX].number[0];
    links->size_px = !world;
}

bool txn_set_links(Transaction *txn, const Arg *map) {
    const Arg *args = map->keys;
    Links *links = &txn->sprites->links;
    if (!args)
        return true;
    if (!check_one_size(&args[LINKS_SIZE], &args[LINKS_SIZE_PX], "links", txn->error) ||
        !check_pairs(args[LINKS_PAIRS].prepared, txn->sprites->count + txn->sprites->rows_outside,
                     txn->error))
        return false;
    members_store(links, LINKS_MEMBERS, map);
    set_width(links, args);
    if (arg_sent(&args[LINKS_PAIRS]))
        links->strip = args[LINKS_PAIRS].count;
    if (arg_sent(&args[LINKS_COLOR]))
        links->has_color = arg_given(&args[LINKS_COLOR]);
    return true;
}

void write_links_key(MsgpackWriter *writer, const Links *links, int key) {
    const List *pairs = links->pairs;
    if (key == LINKS_PAIRS && links->strip)
        write_string(writer, "strip");
    else if (key == LINKS_PAIRS && pairs)
        write_typed_slice(writer, "u4", pairs->count / 2, 2, pairs->items, pairs);
    else if (key == (links->size_px ? LINKS_SIZE_PX : LINKS_SIZE))
        write_number(writer, links->size);
    else if (key == LINKS_COLOR && !links->has_color)
        write_nil(writer);
    else
        member_write(writer, links, LINKS_MEMBERS[key], &LINKS_KEYS[key]);
}

void write_links(MsgpackWriter *writer, const Links *links) {
    write_map(writer, LINKS_COUNT);
    for (int key = 0; key < LINKS_COUNT; key++)
        write_links_key(write_key(writer, LINKS_KEYS[key].name), links, key);
}
