#include "server/scene/state_size.h"

typedef struct Tally {
    size_t bytes;
    const void *message; // the last that was counted for the chunks that point into it
} Tally;

static void add_block(Tally *tally, const void *block, const void *later) {
    tally->bytes += block && block != later ? mem_size(block) : 0;
}

// One chunk keeps a whole message, so that is counted when the last one lets go of it.
static void add_chunk(Tally *tally, const Chunk *chunk, const Chunk *later, const void *kept) {
    if (!chunk || chunk == later)
        return;
    tally->bytes += mem_size(chunk);
    if (chunk->owner && chunk->owner != kept && chunk->owner != tally->message)
        add_block(tally, tally->message = chunk->owner, NULL);
}

static void add_rows(Tally *tally, const Rows *rows, const Rows *later) {
    const size_t later_blocks = later ? blocks_for(later->count) : 0;
    for (size_t i = 0; rows && rows != later && i < blocks_for(rows->count); i++)
        add_chunk(tally, rows->chunks[i], i < later_blocks ? later->chunks[i] : NULL, NULL);
    add_block(tally, rows, later);
}

static void add_column(Tally *tally, const Sprites *own, const Sprites *later, Column column) {
    const bool has_later = (int)column < sprites_column_count(later) && sprites_has(later, column);
    const size_t later_blocks = has_later ? blocks_for(later->count) : 0;
    const void *kept = NULL;
    for (size_t i = 0; !kept && i < later_blocks; i++) {
        const Chunk *chunk = *sprites_slot(later, column, i);
        kept = chunk ? chunk->owner : NULL;
    }
    for (size_t i = 0; i < blocks_for(own->count); i++)
        add_chunk(tally, *sprites_slot(own, column, i),
                  i < later_blocks ? *sprites_slot(later, column, i) : NULL, kept);
}

// A later trail begins with new samples, and goes on with the first of these.
static void add_trail(Tally *tally, const Trail *trail, const Trail *later) {
    size_t shared = 0;
    for (size_t i = 0; later && later->count && i < trail->count; i++)
        shared = trail->samples[i] == later->samples[later->count - 1] ? i + 1 : shared;
    for (size_t i = shared; i < trail->count; i++)
        add_rows(tally, trail->samples[i], NULL);
    add_block(tally, trail, later);
}

static void add_object(Tally *tally, const Sprites *own, const Sprites *later) {
    add_block(tally, own, NULL);
    add_block(tally, own->blocks, NULL);
    // After a mark, the positions are also the trail's newest sample.
    const bool trails = own->trail && own->trail->count;
    for (int column = 0; column < sprites_column_count(own); column++)
        if (sprites_has(own, column) && !(trails && column == COLUMN_POSITION))
            add_column(tally, own, later, column);
    if (trails)
        add_trail(tally, own->trail, later->trail);
    for (int i = 0; i < own->data_count; i++) {
        add_block(tally, own->data[i].chunks, NULL);
        add_block(tally, own->data[i].texts, i < later->data_count ? later->data[i].texts : NULL);
    }
    for (int table = 0; table < ELEMENT_TABLE_COUNT; table++)
        for (int array = 0; array < ELEMENT_ARRAY_COUNT; array++)
            add_rows(tally, sprites_elements(own, table)->arrays[array],
                     sprites_elements(later, table)->arrays[array]);
    add_block(tally, own->queue, later->queue);
    add_block(tally, own->texts, later->texts);
    add_block(tally, own->derived.text_layout, later->derived.text_layout);
}

size_t state_size_beyond(const SceneState *state, const SceneState *later) {
    static const SceneState NO_STATE;
    static const Sprites NO_SPRITES;
    later = later ? later : &NO_STATE;
    Tally tally = {.bytes = mem_size(state)};
    for (size_t i = 0, at = 0; i < state->object_count; i++) {
        const Sprites *own = state->objects[i].object.sprites;
        const ObjectState *same = state_find_object(later, own->serial, &at);
        if (!same || same->object.sprites != own)
            add_object(&tally, own, same ? same->object.sprites : &NO_SPRITES);
    }
    for (size_t i = 0, at = 0; i < state->asset_count; i++) {
        const AssetState *same = state_find_asset(later, &state->assets[i], &at);
        add_block(&tally, state->assets[i].block, same ? same->block : NULL);
    }
    return tally.bytes;
}
