#include "server/scene/scene.h"

#include "renderer/model/object_stats.h"

#define AS_SETTINGS(type, member) MEMBER_OF(SceneSettings, member),
static const Member SETTINGS_MEMBERS[SETTINGS_BLOCK_COUNT] = {SETTINGS_BLOCKS(AS_SETTINGS)};

const char *const ASSET_NAMES[] = {[ASSET_TEXTURE] = "texture", [ASSET_MESH] = "mesh"};

enum { CACHED_OBJECTS = 1000 }; // so few stay in the cache
// A node's prefetch hints. They are only ever prefetched, so they may be out of date.
enum { HINT_SPRITES, HINT_BLOCKS, HINT_POSITIONS };

SceneSettings settings_default(double wall) {
    return (SceneSettings){
        .camera = {.position = {0, 0, 10}, .up = {0, 1, 0}, .fov = 45, .height = 10},
        .view_settings = view_settings_default(),
        .clock = {0, wall, 1}};
}

void scene_init(Scene *scene, int width, int height, double wall) {
    *scene = (Scene){
        .settings = settings_default(wall),
        .width = width,
        .height = height,
        .wall = wall,
        .version = 1,
        .clock_path.time = -INFINITY,
    };
    octree_init(&scene->octree);
    ListNode *lists[] = {&scene->nodes, &scene->assets, &scene->stale, &scene->moving,
                         &scene->trailing};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_init(lists[i]);
}

void scene_finish(Scene *scene) {
    scene_clear(scene);
    settings_release(&scene->settings);
}

void scene_clear(Scene *scene) {
    LIST_EACH(link, &scene->nodes)
        scene_remove(scene, CONTAINER(link, Node, order));
    LIST_EACH(link, &scene->assets)
        scene_remove_asset(scene, CONTAINER(link, Asset, link));
    table_finish(&scene->node_ids, false);
    for (AssetKind kind = 0; kind < ASSET_KIND_COUNT; kind++)
        table_finish(&scene->asset_ids[kind], false);
    DYN_ARRAY_FINISH(&scene->ends);
}

void scene_tick(Scene *scene, double wall) {
    const Clock *clock = &scene->settings.clock;
    scene->wall = wall;
    scene->time = CLAMP(clock->time + clock->rate * (wall - clock->wall), -1e300, 1e300);
}

void scene_set_clock(Scene *scene, double time, double rate) {
    scene->settings.clock = (Clock){time, scene->wall, rate};
    scene_tick(scene, scene->wall);
}

static void count_references(const SceneSettings *settings, bool retain) {
    members_count_references(settings, SETTINGS_MEMBERS, SETTINGS_BLOCK_COUNT, retain);
    members_count_references(&settings->view_settings, VIEW_MEMBERS, VIEW_COUNT, retain);
}

void settings_retain(const SceneSettings *settings) {
    count_references(settings, true);
}

void settings_release(const SceneSettings *settings) {
    count_references(settings, false);
}

static uint64_t hash_id(Text id) {
    return hash_bytes(0, id.data, id.size);
}

Node *scene_find(const Scene *scene, Text id) {
    uint64_t hash = hash_id(id);
    for (HashEntry *entry = NULL; (entry = table_find(&scene->node_ids, hash, entry));) {
        Node *node = CONTAINER(entry, Node, entry);
        if (text_equal((Text){node->id, node->id_size}, id))
            return node;
    }
    return NULL;
}

void scene_prefetch_slot(const Scene *scene, Text id) {
    if (scene->node_ids.count > CACHED_OBJECTS)
        table_prefetch(&scene->node_ids, hash_id(id));
}

void scene_prefetch_object(const Scene *scene, Text id) {
    const HashTable *ids = &scene->node_ids;
    const HashSlot *slot = ids->count > CACHED_OBJECTS ? table_first_slot(ids, hash_id(id)) : NULL;
    if (!slot)
        return;
    const uintptr_t *hints = slot->prefetch_hints;
    prefetch((uintptr_t)slot->entry, offsetof(Node, id) - offsetof(Node, entry) + id.size);
    prefetch(hints[HINT_BLOCKS], sizeof(Chunk *));
    prefetch_block(hints[HINT_POSITIONS], offsetof(Chunk, rows));
    prefetch_block(hints[HINT_SPRITES], offsetof(Sprites, style.direction));
}

bool scene_add(Scene *scene, Sprites *sprites, Asset *texture) {
    Text id = *sprites->id;
    Node *node = scene_find(scene, id);
    const double end = sprites->calls ? sprites_next_end(sprites) : INFINITY;
    if (end < INFINITY && !ends_reserve(&scene->ends)) {
        mem_release(sprites);
        return false;
    }
    if (!node) {
        node = mem_zalloc(sizeof *node + id.size);
        if (!node || !table_insert(&scene->node_ids, &node->entry, hash_id(id))) {
            mem_release(node);
            mem_release(sprites);
            return false;
        }
        node->id_size = (uint16_t)id.size;
        memcpy(node->id, id.data, id.size);
    }
    if (!node->sprites || sprites->serial != node->sprites->serial) {
        sprites->serial = generation_next();
        list_append(&scene->nodes, &node->order);
    }
    scene_commit(scene, node, sprites, texture);
    if (end < INFINITY)
        ends_expect(&scene->ends, &node->end, end);
    return true;
}

static void use_asset(Asset **slot, Asset *asset) {
    if (asset)
        asset->users++;
    if (*slot)
        (*slot)->users--;
    *slot = asset;
}

// Gives the node's version the mesh that its style names.
static void bind_mesh(const Scene *scene, Node *node) {
    Sprites *sprites = node->sprites;
    const Text *id = sprites->style.mesh;
    use_asset(&node->mesh, id ? scene_find_asset(scene, ASSET_MESH, *id) : NULL);
    node->has_mesh = node->mesh;
    sprites_set_mesh(sprites, node->mesh ? node->mesh->mesh : NULL);
}

static void set_prefetch_hints(const Scene *scene, const Node *node) {
    const Sprites *sprites = node->sprites;
    uintptr_t *hints = table_slot_of(&scene->node_ids, &node->entry)->prefetch_hints;
    hints[HINT_SPRITES] = (uintptr_t)sprites;
    hints[HINT_BLOCKS] = (uintptr_t)sprites->blocks;
    hints[HINT_POSITIONS] =
        sprites->count ? (uintptr_t)sprites_chunk(sprites, COLUMN_POSITION, 0) : 0;
}

void scene_commit(Scene *scene, Node *node, Sprites *sprites, Asset *texture) {
    if (sprites != node->sprites) {
        mem_release(node->sprites);
        node->sprites = sprites;
    }
    scene->sprite_count += sprites->count - node->counted;
    node->counted = sprites->count;
    sprites->stats.valid = false;
    set_prefetch_hints(scene, node);
    use_asset(&node->texture, texture);
    if (node->has_mesh || sprites->derived.mesh)
        bind_mesh(scene, node);
    if (node->trails != (sprites->style.trail > 0)) {
        node->trails = !node->trails;
        list_remove(&node->trailing);
        if (node->trails)
            list_append(&scene->trailing, &node->trailing);
    }
    scene_mark_stale(scene, node);
    scene->version++;
}

void scene_mark_stale(Scene *scene, Node *node) {
    if (!node->stale)
        list_append(&scene->stale, &node->upkeep);
    node->stale = true;
}

void scene_remove(Scene *scene, Node *node) {
    scene->sprite_count -= node->sprites->count;
    scene->version++;
    use_asset(&node->texture, NULL);
    use_asset(&node->mesh, NULL);
    octree_remove(&scene->octree, &node->place);
    table_remove(&scene->node_ids, &node->entry);
    list_remove(&node->order);
    list_remove(&node->upkeep);
    ends_forget(&scene->ends, &node->end);
    list_remove(&node->trailing);
    mem_release(node->sprites);
    mem_release(node->key_index);
    mem_release(node);
}

bool node_unshare(Node *node) {
    if (!mem_shared(node->sprites))
        return true;
    Sprites *copy = sprites_copy(node->sprites);
    if (copy) {
        mem_release(node->sprites);
        node->sprites = copy;
    }
    return copy;
}

Object node_object(Node *node) {
    sprites_update_stats(node->sprites);
    return (Object){node->sprites, node->texture ? node->texture->texture : NULL};
}

Asset *scene_find_asset(const Scene *scene, AssetKind kind, Text id) {
    uint64_t hash = hash_id(id);
    for (HashEntry *entry = NULL; (entry = table_find(&scene->asset_ids[kind], hash, entry));)
        if (text_equal(*CONTAINER(entry, Asset, entry)->id, id))
            return CONTAINER(entry, Asset, entry);
    return NULL;
}

static Asset *add_asset(Scene *scene, AssetKind kind, Text id) {
    const Text *copy = text_copy(id);
    Asset *asset = copy ? mem_zalloc(sizeof *asset) : NULL;
    if (!asset || !table_insert(&scene->asset_ids[kind], &asset->entry, hash_id(id))) {
        mem_release(copy);
        mem_release(asset);
        return NULL;
    }
    asset->id = copy;
    asset->kind = kind;
    list_append(&scene->assets, &asset->link);
    return asset;
}

// A version holds its mesh, so those that frames share make way for copies that may change.
static bool unshare_users(Scene *scene, const Asset *mesh) {
    LIST_EACH(link, &scene->nodes) {
        Node *node = CONTAINER(link, Node, order);
        if (node->mesh == mesh && !node_unshare(node))
            return false;
    }
    return true;
}

bool scene_set_asset(Scene *scene, AssetKind kind, Text id, const void *block) {
    Asset *asset = scene_find_asset(scene, kind, id);
    asset = asset ? asset : add_asset(scene, kind, id);
    if (!asset || (kind == ASSET_MESH && asset->users && !unshare_users(scene, asset)))
        return false;
    // A frame of another shape changes the sizes of the sprites that show it.
    const bool resizes =
        asset->users &&
        (kind == ASSET_MESH ||
         memcmp(asset->texture->levels, ((const Texture *)block)->levels, sizeof(MipLevel)) != 0);
    mem_retain(block);
    mem_release(asset->block);
    asset->block = block;
    if (resizes)
        LIST_EACH(link, &scene->nodes) {
            Node *node = CONTAINER(link, Node, order);
            if (node->mesh == asset)
                scene_commit(scene, node, node->sprites, node->texture);
            else if (node->texture == asset)
                scene_mark_stale(scene, node);
        }
    scene->version++;
    return true;
}

void scene_remove_asset(Scene *scene, Asset *asset) {
    table_remove(&scene->asset_ids[asset->kind], &asset->entry);
    list_remove(&asset->link);
    mem_release(asset->id);
    mem_release(asset->block);
    mem_release(asset);
}

uint64_t asset_digest(AssetKind kind, const void *block) {
    return kind == ASSET_MESH ? ((const Mesh *)block)->digest : ((const Texture *)block)->digest;
}
