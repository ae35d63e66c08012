#include "server/record/keyframe.h"

#include "server/methods/encoder/encoder.h"
#include "server/record/apply_message.h"
#include "server/scene/state_size.h"

// A keyframe is due once the calls since the last cost so many times as much to replay. Each one
// makes the file longer, so they are sparse while a seek is quick anyway.
enum { LEAST_KEYFRAME_RATIO = 8, MOST_KEYFRAME_RATIO = 48, QUICK_SEEK = 128 << 20 };
enum { LEAST_KEYFRAME_GAP = 1 << 18 };

uint64_t keyframe_gap(uint64_t cost) {
    const uint64_t ratio = CLAMP(QUICK_SEEK / cost, LEAST_KEYFRAME_RATIO, MOST_KEYFRAME_RATIO);
    return MAX(cost * ratio, LEAST_KEYFRAME_GAP);
}

uint64_t keyframe_cost(const SceneState *state) {
    const SeriesSet *series = state->settings.series;
    uint64_t cost = record_cost(state_size_beyond(state, NULL));
    for (size_t i = 0; series && i < series->count; i++)
        cost += series->items[i]->count * sizeof(Sample);
    return cost;
}

static uint64_t add_to_digest(uint64_t digest, AssetKind kind, Text id, const void *block) {
    return hash_bytes(digest + asset_digest(kind, block) + kind, id.data, id.size);
}

typedef struct KeyframeSink {
    BlockWriter *writer;
    StoredRecord record;
} KeyframeSink;

static bool add_message(void *context, const MsgpackWriter *message) {
    const KeyframeSink *sink = context;
    return block_writer_add_written(sink->writer, sink->record, message);
}

static bool add_empty(KeyframeSink sink, RecordKind kind, uint64_t digest) {
    sink.record.kind = (uint16_t)kind;
    sink.record.steps = digest;
    return block_writer_add(sink.writer, sink.record, (Text){0});
}

bool keyframe_write(BlockWriter *writer, const SceneState *state, double moment) {
    KeyframeSink own = {writer, {.kind = RECORD_ASSET, .moment = moment, .time = state->time}};
    const CallSink sink = {add_message, &own};
    uint64_t digest = 0;
    for (const AssetState *asset = state->assets; asset < state->assets + state->asset_count;
         asset++)
        digest = add_to_digest(digest, asset->kind, *asset->id, asset->block);
    bool ok = add_empty(own, RECORD_STATE_BEGIN, digest);
    for (size_t i = 0; ok && i < state->asset_count; i++)
        ok = encode_asset(&state->assets[i], sink);
    own.record.kind = RECORD_STATE;
    SceneState rest = *state;
    rest.asset_count = 0;
    return ok && encode_state(&rest, sink) && add_empty(own, RECORD_STATE_END, 0);
}

// Empties the scene. Mipmaps take far longer to make than to read, so its assets stay if they are
// the keyframe's, which it returns.
static bool begin_load(Scene *scene, const StoredRecord *first) {
    uint64_t digest = 0;
    LIST_EACH(link, &scene->assets) {
        const Asset *asset = CONTAINER(link, Asset, link);
        digest = add_to_digest(digest, asset->kind, *asset->id, asset->block);
    }
    LIST_EACH(link, &scene->nodes)
        scene_remove(scene, CONTAINER(link, Node, order));
    if (digest != first->steps)
        scene_clear(scene);
    settings_release(&scene->settings);
    scene->wall = first->moment;
    scene->settings = settings_default(scene->wall);
    return digest == first->steps;
}

bool keyframe_load(BlockReader *reader, Scene *scene, Error *error) {
    Replay replay = {0};
    bool has_assets = false, ended = false;
    const StoredRecord *next;
    for (bool first = true; !ended && !error->code && (next = block_reader_peek(reader, error));
         first = false) {
        const StoredRecord record = *next;
        if (record.kind < RECORD_STATE_BEGIN || first != (record.kind == RECORD_STATE_BEGIN)) {
            error_set(error, ERROR_BAD_MESSAGE, "a keyframe is not whole");
            break;
        }
        has_assets = first ? begin_load(scene, &record) : has_assets;
        ended = record.kind == RECORD_STATE_END;
        uint8_t *message = block_reader_take(reader, error);
        if (message &&
            (record.kind == RECORD_STATE || (record.kind == RECORD_ASSET && !has_assets)))
            replay_message(&replay, scene, message, record.size, error);
        mem_release(message);
    }
    replay_finish(&replay);
    return !error->code;
}
