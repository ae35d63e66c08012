#include "server/record/keyframe.h"

#include "base/platform/file.h"
#include "server/methods/encoder/encoder.h"
#include "server/record/apply_message.h"

// It comes before each message. The last has a size of 0.
typedef struct Entry {
    uint64_t size;
    // Mipmaps take far longer to make than to read. So an asset's call has its id between the
    // entry and the message, and is skipped if the scene already has the same under that id.
    uint64_t id_size, digest, asset_kind;
} Entry;

typedef struct KeyframeWriter {
    FILE *file;
    const AssetState *asset; // that is being written, or NULL
} KeyframeWriter;

static bool put(FILE *file, const void *data, size_t size) {
    return !size || fwrite(data, size, 1, file) == 1;
}

static bool get(FILE *file, void *data, size_t size) {
    return !size || fread(data, size, 1, file) == 1;
}

static bool save_message(void *context, const MsgpackWriter *message) {
    const KeyframeWriter *saving = context;
    const AssetState *asset = saving->asset;
    Text id = asset ? *asset->id : (Text){0};
    Entry entry = {message->size, id.size, asset ? asset_digest(asset->kind, asset->block) : 0,
                   asset ? asset->kind : 0};
    bool ok = put(saving->file, &entry, sizeof entry) && put(saving->file, id.data, id.size);
    for (size_t i = 0; ok && i <= 2 * message->attachments.count; i++)
        ok = put(saving->file, writer_piece(message, i).data, writer_piece(message, i).size);
    return ok;
}

bool keyframe_save(Scene *scene, FILE *file) {
    const SceneState *state = scene_state(scene);
    KeyframeWriter saving = {file, NULL};
    CallSink sink = {save_message, &saving};
    bool ok = state && put(file, &scene->wall, sizeof scene->wall) && encode_settings(state, sink);
    for (size_t i = 0; ok && i < state->asset_count; i++)
        ok = encode_asset(&state->assets[i],
                          (CallSink){save_message, &(KeyframeWriter){file, &state->assets[i]}});
    for (size_t i = 0; ok && i < state->object_count; i++)
        ok = encode_object(&state->objects[i], sink);
    ok = ok && encode_camera(state, sink) && put(file, &(Entry){0}, sizeof(Entry)) && !fflush(file);
    mem_release(state);
    return ok;
}

// `spare` holds the assets that the scene had.
static bool load_entry(Entry entry, Replay *replay, Scene *scene, const Scene *spare, FILE *file) {
    char name[LIMIT_ID];
    Text id = {name, (size_t)entry.id_size};
    if (id.size > sizeof name || !get(file, name, id.size))
        return false;
    const Asset *same = id.size ? scene_find_asset(spare, (AssetKind)entry.asset_kind, id) : NULL;
    if (same && asset_digest(same->kind, same->block) == entry.digest)
        return scene_set_asset(scene, same->kind, id, same->block) &&
               file_seek(file, file_offset(file) + entry.size);
    uint8_t *bytes = mem_alloc((size_t)entry.size);
    bool ok = bytes && get(file, bytes, (size_t)entry.size) &&
              replay_message(replay, scene, bytes, (size_t)entry.size, &(Error){0});
    mem_release(bytes);
    return ok;
}

bool keyframe_load(Scene *scene, FILE *file) {
    Scene spare;
    scene_init(&spare, 1, 1, 0);
    bool ok = get(file, &scene->wall, sizeof scene->wall);
    LIST_EACH(link, &scene->assets) {
        const Asset *named = CONTAINER(link, Asset, link);
        ok = ok && scene_set_asset(&spare, named->kind, *named->id, named->block);
    }
    scene_finish(scene);
    scene->settings = settings_default(scene->wall);
    Replay replay = {0};
    for (Entry entry; ok && (ok = get(file, &entry, sizeof entry)) && entry.size;)
        ok = load_entry(entry, &replay, scene, &spare, file);
    replay_finish(&replay);
    scene_finish(&spare);
    return ok;
}
