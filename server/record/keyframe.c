#include "server/record/keyframe.h"

#include "server/scene/derived_data.h"
#include "server/scene/row_edit.h"

// A failure is sticky: from then on nothing is written, and reads give nothing.
typedef struct Stream {
    FILE *file;
    bool failed;
} Stream;

static void put(Stream *stream, const void *data, size_t size) {
    stream->failed = stream->failed || (size && fwrite(data, size, 1, stream->file) != 1);
}

static bool get(Stream *stream, void *data, size_t size) {
    stream->failed = stream->failed || !data || (size && fread(data, size, 1, stream->file) != 1);
    return !stream->failed;
}

// A block that may be NULL.
static void put_block(Stream *stream, const void *block, size_t size) {
    size = block ? size : SIZE_MAX;
    put(stream, &size, sizeof size);
    if (block)
        put(stream, block, size);
}

static void put_flat(Stream *stream, const void *block) {
    put_block(stream, block, block ? *(const size_t *)block : 0);
}

static void *get_block(Stream *stream, size_t *size) {
    size_t own;
    size = size ? size : &own;
    if (!get(stream, size, sizeof *size) || *size == SIZE_MAX)
        return NULL;
    void *block = mem_alloc(*size);
    if (get(stream, block, *size))
        return block;
    mem_release(block);
    return NULL;
}

static void put_text(Stream *stream, const Text *text) {
    put_block(stream, text ? text->data : NULL, text ? text->size : 0);
}

static const Text *get_text(Stream *stream) {
    size_t size = 0;
    char *data = get_block(stream, &size);
    const Text *text = data ? text_copy((Text){data, size}) : NULL;
    stream->failed |= data && !text;
    mem_release(data);
    return text;
}

static void put_members(Stream *stream, const void *holder, const Member *members, int count) {
    for (int i = 0; i < count; i++) {
        if (!member_is_block(members[i]))
            continue;
        const void *block = *member_block(holder, members[i]);
        const List *list = block;
        if (members[i].type == MEMBER_TEXT || !block)
            put_text(stream, block);
        else if (members[i].type == MEMBER_LIST)
            put_block(stream, list, sizeof *list + list->count * sizeof *list->items);
        else
            put_flat(stream, block);
    }
}

// Replaces each saved pointer, with NULL once the stream has failed.
static void get_members(Stream *stream, void *holder, const Member *members, int count) {
    for (int i = 0; i < count; i++)
        if (member_is_block(members[i]))
            *member_block(holder, members[i]) =
                members[i].type == MEMBER_TEXT ? get_text(stream) : get_block(stream, NULL);
}

// A trail's pasts often share a chunk, which is then saved once.
typedef enum Saved { SAVED_NONE, SAVED_AS_NEWER, SAVED_HERE } Saved;

static void put_chunk(Stream *stream, const Chunk *chunk, const Chunk *newer) {
    Saved saved = !chunk ? SAVED_NONE : chunk == newer ? SAVED_AS_NEWER : SAVED_HERE;
    put(stream, &saved, sizeof saved);
    if (saved != SAVED_HERE)
        return;
    put(stream, chunk, sizeof *chunk);
    put(stream, chunk->data, chunk->rows * chunk_row_size(chunk));
}

static Chunk *get_chunk(Stream *stream, const Chunk *newer) {
    Saved saved;
    Chunk head;
    if (!get(stream, &saved, sizeof saved) || saved == SAVED_NONE)
        return NULL;
    if (saved == SAVED_AS_NEWER)
        return mem_retain(newer);
    if (!get(stream, &head, sizeof head))
        return NULL;
    Chunk *chunk = chunk_create(head.type, head.width, head.rows);
    if (get(stream, chunk ? chunk->data : NULL, head.rows * chunk_row_size(&head)))
        chunk->summary = head.summary;
    return chunk;
}

// The chunk that the next newer past, or else the object itself, has in this place.
static const Chunk *newer_chunk(const Sprites *sprites, size_t age, size_t block) {
    const Rows *newer = age ? sprites->trail->pasts[age - 1] : NULL;
    if (block >= blocks_for(newer ? newer->count : sprites->count))
        return NULL;
    return newer ? newer->chunks[block] : sprites->blocks[block].chunks[COLUMN_POSITION];
}

static void put_trail(Stream *stream, const Sprites *sprites) {
    size_t count = sprites->trail ? sprites->trail->count : 0;
    put(stream, &count, sizeof count);
    for (size_t age = 0; age < count; age++) {
        const Rows *past = sprites->trail->pasts[age];
        put(stream, past, sizeof *past);
        for (size_t i = 0; i < blocks_for(past->count); i++)
            put_chunk(stream, past->chunks[i], newer_chunk(sprites, age, i));
    }
}

static void get_trail(Stream *stream, Sprites *sprites) {
    size_t count;
    if (!get(stream, &count, sizeof count) || !count)
        return;
    Trail *trail = trail_create(count);
    sprites->trail = trail;
    stream->failed = !trail;
    for (Rows head; trail && trail->count < count && get(stream, &head, sizeof head);) {
        Rows *past = rows_create(head.count, head.width);
        stream->failed = !past;
        for (size_t i = 0; past && i < blocks_for(past->count); i++)
            past->chunks[i] = get_chunk(stream, newer_chunk(sprites, trail->count, i));
        trail->pasts[trail->count++] = past;
    }
}

static void put_node(Stream *stream, const Node *node) {
    const Sprites *sprites = node->sprites;
    put(stream, sprites, sizeof *sprites);
    put_members(stream, sprites, SPRITES_MEMBERS, SPRITES_BLOCK_COUNT);
    put_members(stream, &sprites->style, STYLE_MEMBERS, STYLE_COUNT);
    put_members(stream, &sprites->links, LINKS_MEMBERS, LINKS_COUNT);
    put_block(stream, sprites->tweens, TWEEN_COUNT * sizeof(Tween));
    for (const Datum *datum = sprites->data; datum && datum < sprites->data + sprites->data_count;
         datum++) {
        put(stream, datum, sizeof *datum);
        put_text(stream, datum->name);
        put_flat(stream, datum->texts);
    }
    for (int column = 0; column < sprites_column_count(sprites); column++)
        for (size_t i = 0; sprites_has(sprites, column) && i < blocks_for(sprites->count); i++)
            put_chunk(stream, *sprites_slot(sprites, column, i), NULL);
    put_trail(stream, sprites);
    put_text(stream, node->texture ? node->texture->id : NULL);
}

static void get_data(Stream *stream, Sprites *sprites, int count) {
    sprites->data = count ? mem_alloc((size_t)count * sizeof(Datum)) : NULL;
    while (sprites->data_count < count &&
           get(stream, sprites->data ? &sprites->data[sprites->data_count] : NULL, sizeof(Datum))) {
        Datum *datum = &sprites->data[sprites->data_count++];
        datum->name = get_text(stream);
        datum->texts = get_block(stream, NULL);
        datum->chunks = NULL;
    }
}

// Whatever fails, it leaves an object that can be released.
static void get_sprites(Stream *stream, Sprites *sprites) {
    Sprites saved;
    if (!get(stream, &saved, sizeof saved))
        return;
    *sprites = saved;
    sprites->count = 0;
    sprites->blocks = NULL;
    sprites->data_count = 0;
    sprites->trail = NULL;
    sprites->derived = (Derived){0};
    get_members(stream, sprites, SPRITES_MEMBERS, SPRITES_BLOCK_COUNT);
    get_members(stream, &sprites->style, STYLE_MEMBERS, STYLE_COUNT);
    get_members(stream, &sprites->links, LINKS_MEMBERS, LINKS_COUNT);
    sprites->tweens = get_block(stream, NULL);
    get_data(stream, sprites, saved.data_count);
    stream->failed = stream->failed || !rows_resize(sprites, saved.count);
    for (int column = 0; column < sprites_column_count(sprites); column++)
        for (size_t i = 0; sprites_has(sprites, column) && i < blocks_for(sprites->count); i++)
            *sprites_slot(sprites, column, i) = get_chunk(stream, NULL);
    get_trail(stream, sprites);
    stream->failed = stream->failed || !sprites_derive(sprites, NULL, &(Error){0});
}

static void get_node(Stream *stream, Scene *scene) {
    Sprites *sprites = sprites_create();
    stream->failed |= !sprites;
    if (sprites)
        get_sprites(stream, sprites);
    const Text *texture = get_text(stream);
    if (stream->failed)
        mem_release(sprites);
    else
        stream->failed =
            !scene_add(scene, sprites, texture ? scene_find_texture(scene, *texture) : NULL);
    mem_release(texture);
}

bool keyframe_save(const Scene *scene, FILE *file) {
    Stream stream = {file, false};
    const SceneSettings *settings = &scene->settings;
    size_t counts[] = {scene->texture_ids.count, scene->node_ids.count};
    put(&stream, counts, sizeof counts);
    put(&stream, settings, sizeof *settings);
    put_members(&stream, settings, SETTINGS_MEMBERS, SETTINGS_BLOCK_COUNT);
    put_members(&stream, &settings->view_settings, VIEW_MEMBERS, VIEW_COUNT);
    LIST_EACH(link, &scene->textures) {
        const NamedTexture *named = CONTAINER(link, NamedTexture, link);
        put_text(&stream, named->id);
        put_block(&stream, named->texture, texture_size(named->texture));
    }
    LIST_EACH(link, &scene->nodes)
        put_node(&stream, CONTAINER(link, Node, order));
    return !stream.failed && !fflush(file);
}

bool keyframe_load(Scene *scene, FILE *file) {
    Stream stream = {file, false};
    SceneSettings settings;
    size_t counts[2];
    if (!get(&stream, counts, sizeof counts) || !get(&stream, &settings, sizeof settings))
        return false;
    get_members(&stream, &settings, SETTINGS_MEMBERS, SETTINGS_BLOCK_COUNT);
    get_members(&stream, &settings.view_settings, VIEW_MEMBERS, VIEW_COUNT);
    scene_finish(scene);
    scene->settings = settings;
    for (size_t i = 0; i < counts[0] && !stream.failed; i++) {
        const Text *id = get_text(&stream);
        const Texture *texture = get_block(&stream, NULL);
        stream.failed = !id || !texture || !scene_set_texture(scene, *id, texture);
        mem_release(id);
        mem_release(texture);
    }
    for (size_t i = 0; i < counts[1] && !stream.failed; i++)
        get_node(&stream, scene);
    return !stream.failed;
}
