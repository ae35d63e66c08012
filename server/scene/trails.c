#include "server/scene/trails.h"

#include "renderer/model/chunk_stats.h"
#include "server/scene/row_edit.h"

// Rows that stand still share their chunks with the object.
static Rows *present_positions(const Sprites *sprites, double time) {
    if (!sprites_move(sprites))
        return rows_of(sprites, COLUMN_POSITION);
    AnimatedObject now;
    animated_init(&now, (Object){sprites, NULL}, time);
    Rows *rows = rows_allocate(CHUNK_F8, 3, sprites->count);
    for (RowRun run = {0}; rows && selection_next(select_all(sprites), &run);) {
        double(*positions)[3] = rows->chunks[run.row / BLOCK_ROWS]->data;
        animated_positions(&now, run.row, run.count, positions + run.row % BLOCK_ROWS, NULL);
    }
    return rows;
}

// `newest` may be NULL.
static bool renew_trail(Sprites *sprites, const Rows *newest) {
    const Trail *old = sprites->trail;
    size_t count = MIN((old ? old->count : 0) + (newest != NULL), (size_t)sprites->style.trail);
    Trail *trail = count ? trail_create(count) : NULL;
    if (count && !trail)
        return false;
    if (trail && newest)
        trail->samples[trail->count++] = mem_retain(newest);
    for (size_t age = 0; trail && old && trail->count < count; age++)
        trail->samples[trail->count++] = mem_retain(old->samples[age]);
    sprites->trail = trail;
    mem_release(old);
    return true;
}

bool trail_shorten(Sprites *sprites) {
    return !sprites->trail || sprites->trail->count <= (size_t)sprites->style.trail ||
           renew_trail(sprites, NULL);
}

// Whether it is a reference to an unshared copy now. It stays as it was if memory runs out.
static bool own_sample(const Rows **sample) {
    const Rows *old = *sample;
    Rows *copy = mem_shared(old) ? rows_create(old->count, old->width) : NULL;
    for (size_t i = 0; copy && i < blocks_for(old->count); i++)
        copy->chunks[i] = mem_retain(old->chunks[i]);
    if (copy) {
        *sample = copy;
        mem_release(old);
    }
    return !mem_shared(*sample);
}

static bool own_chunk(Chunk **slot) {
    Chunk *old = *slot;
    if (!old->owner && !mem_shared(old))
        return true;
    Chunk *copy = chunk_clone(old, old->type);
    if (!copy)
        return false;
    copy->stats = old->stats;
    *slot = copy;
    mem_release(old);
    return true;
}

bool trail_reserve(Sprites *sprites, const size_t *rows, size_t count) {
    if (mem_shared(sprites->trail) && !renew_trail(sprites, NULL))
        return false;
    Trail *trail = (Trail *)sprites->trail;
    for (size_t age = 0; trail && age < trail->count; age++) {
        const Rows **sample = &trail->samples[age];
        if (!own_sample(sample))
            return false;
        for (size_t i = 0; i < count; i++)
            if (rows[i] < (*sample)->count &&
                !own_chunk(&((Rows *)*sample)->chunks[rows[i] / BLOCK_ROWS]))
                return false;
    }
    return true;
}

// The stats stay valid unless the row may have been the only one at a face of their box.
static void blank_row(Chunk *chunk, size_t row) {
    ChunkStats stats = chunk->stats;
    double position[3];
    chunk_read(chunk, row, 1, position);
    chunk_fill(chunk, row, 1, NAN);
    if (is_finite3(position)) {
        stats.valid &= ++stats.non_finite < chunk->rows;
        for (int i = 0; i < 3; i++)
            stats.valid &= stats.min[i] == stats.max[i] ||
                           (stats.min[i] < position[i] && position[i] < stats.max[i]);
    }
    chunk->stats = stats;
}

void trail_forget(Sprites *sprites, const size_t *rows, size_t count) {
    for (size_t age = 0; age < sprites->trail->count; age++) {
        const Rows *sample = sprites->trail->samples[age];
        for (size_t i = 0; i < count; i++)
            if (rows[i] < sample->count)
                blank_row(sample->chunks[rows[i] / BLOCK_ROWS], rows[i] % BLOCK_ROWS);
        for (size_t i = 0; i < count; i++)
            if (rows[i] < sample->count)
                chunk_update_stats(sample->chunks[rows[i] / BLOCK_ROWS]);
    }
}

// Positions that point into a much larger message are copied, or the trail would hold it all.
static bool release_messages(Sprites *sprites) {
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        const Chunk *chunk = *sprites_slot(sprites, COLUMN_POSITION, block);
        if (chunk && chunk->owner &&
            mem_size(chunk->owner) / 5 * 4 > sprites->count * chunk_row_size(chunk) &&
            !rows_own(sprites, COLUMN_POSITION, block, chunk->type))
            return false;
    }
    return true;
}

// NULL when memory runs out.
static Sprites *marked(const Sprites *before, double time) {
    Sprites *sprites = sprites_copy(before);
    Rows *present = sprites && release_messages(sprites) ? present_positions(sprites, time) : NULL;
    if (present && renew_trail(sprites, present)) {
        rows_update_stats(present);
    } else {
        mem_release(sprites);
        sprites = NULL;
    }
    mem_release(present);
    return sprites;
}

typedef struct TrailUpdate {
    Node *node;
    Sprites *sprites;
} TrailUpdate;

bool scene_mark_trails(Scene *scene) {
    DYN_ARRAY(TrailUpdate) all = {0};
    bool ok = true;
    LIST_EACH(link, &scene->trailing) {
        Node *node = CONTAINER(link, Node, trailing);
        ok = ok && DYN_ARRAY_PUSH(&all, (TrailUpdate){node, marked(node->sprites, scene->time)}) &&
             all.items[all.count - 1].sprites;
    }
    for (size_t i = 0; i < all.count; i++) {
        if (ok)
            scene_commit(scene, all.items[i].node, all.items[i].sprites,
                         all.items[i].node->texture);
        else
            mem_release(all.items[i].sprites);
    }
    DYN_ARRAY_FINISH(&all);
    return ok;
}
