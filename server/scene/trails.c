#include "server/scene/trails.h"

#include "renderer/model/chunk_stats.h"
#include "server/scene/row_edit.h"

// Rows that stand still share their chunks with the object.
static Rows *present_positions(const Sprites *sprites, double time) {
    if (!sprites_move(sprites))
        return rows_of(sprites, COLUMN_POSITION);
    AnimatedObject now;
    animated_init(&now, (Object){sprites, NULL}, time);
    Rows *rows = rows_create(sprites->count, 3);
    for (RowRun run = {0}; rows && selection_next(select_all(sprites), &run);) {
        size_t block = run.row / BLOCK_ROWS;
        if (!rows->chunks[block])
            rows->chunks[block] = chunk_create(CHUNK_F8, 3, block_rows(rows->count, block));
        if (!rows->chunks[block]) {
            mem_release(rows);
            return NULL;
        }
        double(*positions)[3] = rows->chunks[block]->data;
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
