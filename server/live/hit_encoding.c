#include "server/live/hit_encoding.h"

#include "server/methods/write_row_data.h"

void write_hit(MsgpackWriter *writer, const Hit *hit) {
    const Sprites *sprites = hit->object.sprites;
    if (!sprites) {
        write_nil(writer);
        return;
    }
    write_map(writer, 3U + hit->on_face + (sprites_sent_data_count(sprites) > 0));
    write_text(write_key(writer, "id"), *sprites->id);
    write_int(write_key(writer, "index"), (int64_t)hit->index);
    if (hit->on_face)
        write_int(write_key(writer, "face"), (int64_t)hit->face);
    write_numbers(write_key(writer, "position"), hit->position, 3);
    if (sprites_sent_data_count(sprites))
        write_row_data(write_key(writer, "data"), sprites, hit->index);
}

// Where the hit that starts at `first` ends.
static size_t hit_end(const QueryResult *query_result, size_t first, bool single) {
    size_t end = first + 1;
    while (!single && end < query_result->hits.count &&
           query_result->hits.items[end].sprites == query_result->hits.items[first].sprites)
        end++;
    return end;
}

static void write_typed_indices(MsgpackWriter *writer, const QueryHit *found, size_t count) {
    int64_t *indices = mem_alloc(count * sizeof *indices);
    for (size_t i = 0; indices && i < count; i++)
        indices[i] = (int64_t)found[i].index;
    if (indices)
        write_typed(writer, "i8", count, 0, indices);
    writer->failed |= !indices;
    mem_release(indices);
}

static void write_plain_indices(MsgpackWriter *writer, const QueryHit *found, size_t count) {
    write_array(writer, count);
    for (size_t i = 0; i < count; i++)
        write_int(writer, (int64_t)found[i].index);
}

void write_findings(MsgpackWriter *writer, const QueryResult *query_result, bool single,
                    bool typed) {
    size_t hits = 0, count = query_result->hits.count;
    for (size_t i = 0; i < count; i = hit_end(query_result, i, single))
        hits++;
    write_array(writer, hits);
    for (size_t i = 0, end; i < count; i = end) {
        const QueryHit *first = &query_result->hits.items[i];
        end = hit_end(query_result, i, single);
        write_map(writer, 2);
        write_text(write_key(writer, "id"), *first->sprites->id);
        (typed ? write_typed_indices : write_plain_indices)(write_key(writer, "indices"), first,
                                                            end - i);
    }
}

void write_step(MsgpackWriter *writer, uint64_t steps) {
    if (steps)
        write_int(writer, (int64_t)steps - 1);
    else
        write_nil(writer);
}
