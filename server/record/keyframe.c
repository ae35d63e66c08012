#include "server/record/keyframe.h"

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

static void put_list(Stream *stream, const List *list) {
    put_block(stream, list, list ? sizeof *list + list->count * sizeof *list->items : 0);
}

static void put_node(Stream *stream, const Node *node) {
    const Sprites *sprites = node->sprites;
    put(stream, sprites, sizeof *sprites);
    put_text(stream, sprites->id);
    put_block(stream, sprites->tweens, TWEEN_COUNT * sizeof(Tween));
    put_list(stream, sprites->queue);
    put_list(stream, sprites->style.colors);
    put_list(stream, sprites->style.sequence);
    put(stream, sprites->blocks, blocks_for(sprites->count) * sizeof(Block)); // which chunks exist
    for (size_t i = 0; i < blocks_for(sprites->count); i++)
        for (int column = 0; column < COLUMN_COUNT; column++) {
            const Chunk *chunk = sprites->blocks[i].chunks[column];
            if (!chunk)
                continue;
            put(stream, chunk, sizeof *chunk);
            put(stream, chunk->data, chunk->rows * chunk_row_size(chunk));
        }
    put_text(stream, node->texture ? node->texture->id : NULL);
}

static Chunk *get_chunk(Stream *stream) {
    Chunk saved;
    if (!get(stream, &saved, sizeof saved))
        return NULL;
    Chunk *chunk = chunk_create(saved.type, saved.width, saved.rows);
    get(stream, chunk ? chunk->data : NULL, saved.rows * chunk_row_size(&saved));
    return chunk;
}

static void get_node(Stream *stream, Scene *scene) {
    Sprites saved, *sprites = sprites_create();
    stream->failed |= !sprites;
    if (!sprites || !get(stream, &saved, sizeof saved)) {
        mem_release(sprites);
        return;
    }
    saved.id = get_text(stream);
    saved.tweens = get_block(stream, NULL);
    saved.queue = get_block(stream, NULL);
    saved.style.colors = get_block(stream, NULL);
    saved.style.sequence = get_block(stream, NULL);
    saved.blocks = mem_alloc(blocks_for(saved.count) * sizeof(Block));
    if (!get(stream, saved.blocks, blocks_for(saved.count) * sizeof(Block)))
        saved.count = 0;
    for (size_t i = 0; i < blocks_for(saved.count); i++)
        for (int column = 0; column < COLUMN_COUNT; column++)
            if (saved.blocks[i].chunks[column])
                saved.blocks[i].chunks[column] = get_chunk(stream);
    *sprites = saved;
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
    const Stage *stage = &scene->stage;
    size_t counts[] = {scene->texture_ids.count, scene->node_ids.count};
    put(&stream, counts, sizeof counts);
    put(&stream, stage, sizeof *stage);
    put_text(&stream, stage->backdrop.title);
    put_text(&stream, stage->backdrop.legend);
    put_text(&stream, stage->step_label);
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
    Stage stage;
    size_t counts[2];
    if (!get(&stream, counts, sizeof counts) || !get(&stream, &stage, sizeof stage))
        return false;
    stage.backdrop.title = get_text(&stream);
    stage.backdrop.legend = get_text(&stream);
    stage.step_label = get_text(&stream);
    scene_finish(scene);
    scene->stage = stage;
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
