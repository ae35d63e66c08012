// Everything that calls change, and so everything that a recording brings back. One thread owns it.
#pragma once

#include "base/hash_table.h"
#include "renderer/model/sprites.h"
#include "server/scene/end_heap.h"
#include "server/scene/loose_octree.h"
#include "server/scene/series.h"
#include "server/scene/view_settings.h"

typedef enum AssetKind { ASSET_TEXTURE, ASSET_MESH, ASSET_KIND_COUNT } AssetKind;

// By kind: its method, and its key in `style` and in `remove`.
extern const char *const ASSET_NAMES[ASSET_KIND_COUNT];

// What objects name by an id. It can be replaced while they use it, but not removed.
typedef struct Asset {
    HashEntry entry;
    ListNode link;
    const Text *id;
    AssetKind kind;
    union {
        const void *block;
        const Texture *texture;
        const Mesh *mesh;
    };
    size_t users;
} Asset;

typedef struct Node {
    ListNode order;    // in Scene.nodes
    ListNode upkeep;   // in Scene.stale or Scene.moving
    ListNode trailing; // in Scene.trailing
    OctreeEntry place;
    double placed;              // `clock_path.length` when its bounds were found
    EndEntry end;               // in Scene.ends
    struct KeyIndex *key_index; // of its `style.key` as that was at some time, or NULL
    Asset *mesh;
    // What every edit reads comes last, together.
    HashEntry entry; // in Scene.node_ids
    Sprites *sprites;
    Asset *texture;
    size_t counted;     // its rows, as they are in Scene.sprite_count
    bool stale, trails; // it is in Scene.stale; in Scene.trailing
    bool has_mesh;
    uint16_t id_size;
    char id[];
} Node;

// The scene time is `time` at the moment `wall`.
typedef struct Clock {
    double time, wall, rate;
} Clock;

// `followed` is the object whose sprite the camera follows. `controls` is bytes that only
// control_list.h reads.
#define SETTINGS_BLOCKS(X)                                                                         \
    X(const Text *, step_label)                                                                    \
    X(const Text *, followed) X(const Text *, controls) X(const SeriesSet *, series)

// What is not objects or assets.
typedef struct SceneSettings {
    SETTINGS_BLOCKS(AS_BLOCK)
    size_t followed_row;
    Camera camera;
    bool camera_set, camera_fitted; // by a client or a person; by the server
    double aspect; // a picture narrower than this widens the camera's view to keep it all
    ViewSettings view_settings;
    Clock clock;
    uint64_t steps;
    uint64_t least_step; // for the next: a recording's note of steps that never arrived
} SceneSettings;

enum { SETTINGS_BLOCK_COUNT = 0 SETTINGS_BLOCKS(AS_ONE_MORE) };

typedef struct Scene {
    SceneSettings settings;
    int width, height; // of the frame
    double wall, time; // the moment at which calls now apply
    uint64_t version;  // rises with each change
    size_t sprite_count;
    HashTable node_ids, asset_ids[ASSET_KIND_COUNT];
    ListNode nodes, assets; // oldest first

    // The octree is brought up to date only when a frame or a query needs it.
    Octree octree;
    ListNode stale;
    ListNode moving; // nodes whose bounds run out, the earliest placed first
    struct {
        double time, length; // the scene time at the last update; how far it has gone, either way
        bool reversed;       // it has gone back at least once, so bounds reach into the past too
    } clock_path;
    EndHeap ends;
    ListNode trailing; // nodes whose style asks for a trail
    // Or NULL. Runs after a `clock` call, before the rest of a batch can cancel what it has ended.
    void (*on_clock)(void *context);
    void (*on_step)(void *context); // or NULL; just after a mark, in the same way
    void *context;
    // A sprite that is numbered anew as the followed one is, for a player. `id` is borrowed, or
    // NULL.
    struct {
        const Text *id;
        size_t row;
    } tracked;

    struct {
        uint64_t version;
        double time;
        bool animated;
        Bounds bounds;
        size_t rows_read; // one by one, to find them
    } extent;             // the last answer of scene_extent()
} Scene;

void scene_init(Scene *scene, int width, int height, double wall);
void scene_finish(Scene *scene);
// Removes all objects and assets.
void scene_clear(Scene *scene);
// Moves to a moment; the clock gives the scene time.
void scene_tick(Scene *scene, double wall);
void scene_set_clock(Scene *scene, double time, double rate);

SceneSettings settings_default(double wall);
// Copying settings by assignment takes one of these.
void settings_retain(const SceneSettings *settings);
void settings_release(const SceneSettings *settings);

Node *scene_find(const Scene *scene, Text id);
// Starts to fetch from memory what an edit of this object will touch, if the scene is large enough
// for that to pay. It has no other effect.
void scene_prefetch_object(const Scene *scene, Text id);
// For a call that is further off: fetches only what scene_prefetch_object() will read.
void scene_prefetch_slot(const Scene *scene, Text id);
// Takes over `sprites` as the newest object, in place of any of its id; if it has that one's
// `serial`, it is as old. False, with `sprites` released and nothing changed, when memory runs out.
bool scene_add(Scene *scene, Sprites *sprites, Asset *texture);
// Takes over `sprites` as the node's next version. It may be the present one, changed in place.
void scene_commit(Scene *scene, Node *node, Sprites *sprites, Asset *texture);
void scene_remove(Scene *scene, Node *node);
// Puts the node among those whose place in the octree must be found anew.
void scene_mark_stale(Scene *scene, Node *node);
// Gives the node a version that nothing else holds, the same in value. False when memory runs out.
bool node_unshare(Node *node);
// With up-to-date stats, and borrowed from the node.
Object node_object(Node *node);

Asset *scene_find_asset(const Scene *scene, AssetKind kind, Text id);
// Retains `block`, a Texture or a Mesh. False, with nothing changed, when memory runs out.
bool scene_set_asset(Scene *scene, AssetKind kind, Text id, const void *block);
void scene_remove_asset(Scene *scene, Asset *asset);
// A hash of all that a Texture or a Mesh is made from.
uint64_t asset_digest(AssetKind kind, const void *block);
