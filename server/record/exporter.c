#include "server/record/exporter.h"

#include "server/methods/encoder/encoder.h"
#include "server/record/keyframe.h"
#include "server/scene/camera_fit.h"

enum { PIECE_BYTES = 1 << 22 }; // it ends with a whole state

struct Exporter {
    DYN_ARRAY(const SceneState *) states; // those that have been written are NULL, but for the last
    size_t written;
    const SceneState *present;
    Camera camera;
    double aspect; // so that a phone shows all that the frame did
    BlockWriter *writer;
    MsgpackWriter piece; // only raw bytes
    StoredRecord record;
    uint64_t marks, since_keyframe;
    bool ended;
};

static void exporter_finish(void *block) {
    Exporter *exporter = block;
    for (size_t i = 0; i < exporter->states.count; i++)
        mem_release(exporter->states.items[i]);
    DYN_ARRAY_FINISH(&exporter->states);
    writer_finish(&exporter->piece);
    mem_release(exporter->present);
    mem_release(exporter->writer);
}

static bool put_in_piece(void *piece, const void *data, size_t size) {
    write_raw(piece, data, size);
    return !((MsgpackWriter *)piece)->failed;
}

Exporter *exporter_create(Scene *present, const Camera *camera, double precision) {
    Exporter *exporter = mem_object(sizeof *exporter, exporter_finish);
    if (!exporter)
        return NULL;
    exporter->camera = *camera;
    exporter->aspect = present->settings.aspect > 0 || camera->has_rect
                           ? present->settings.aspect
                           : fitted_aspect(present, camera, present->width, present->height);
    exporter->present = scene_state(present);
    exporter->writer = block_writer_create((ByteSink){put_in_piece, &exporter->piece},
                                           present->width, present->height, precision);
    if (exporter->present && exporter->writer)
        return exporter;
    mem_release(exporter);
    return NULL;
}

bool exporter_add(Exporter *exporter, const SceneState *state) {
    const bool added = DYN_ARRAY_PUSH(&exporter->states, state);
    if (!added)
        mem_release(state);
    return added;
}

static bool add_call(void *context, const MsgpackWriter *message) {
    Exporter *exporter = context;
    exporter->since_keyframe += record_cost(message->size);
    return block_writer_add_written(exporter->writer, exporter->record, message);
}

static bool remove_objects(const SceneState *old, const SceneState *state, CallSink sink) {
    bool ok = true;
    for (size_t i = 0, at = 0; ok && i < old->object_count; i++) {
        const Sprites *sprites = old->objects[i].object.sprites;
        ok = state_find_object(state, sprites->serial, &at) ||
             encode_remove(REMOVE_ID, *sprites->id, sink);
    }
    return ok;
}

// A `step` marks trails, so an object that has one is set right after it.
static bool set_objects(const SceneState *old, const SceneState *state, CallSink sink) {
    bool ok = true;
    for (size_t i = 0, at = 0; ok && i < state->object_count; i++) {
        const Sprites *sprites = state->objects[i].object.sprites;
        const ObjectState *same = state_find_object(old, sprites->serial, &at);
        if (!same || same->object.sprites != sprites || sprites->style.trail)
            ok = encode_object_in_parts(&state->objects[i], BLOCK_ROWS, same, sink);
    }
    return ok;
}

static bool set_assets(const SceneState *old, const SceneState *state, CallSink sink) {
    bool ok = true;
    for (size_t i = 0, at = 0; ok && i < state->asset_count; i++) {
        const AssetState *same = state_find_asset(old, &state->assets[i], &at);
        ok = (same && same->block == state->assets[i].block) ||
             encode_asset(&state->assets[i], sink);
    }
    return ok;
}

static bool remove_assets(const SceneState *old, const SceneState *state, CallSink sink) {
    bool ok = true;
    for (size_t i = 0, at = 0; ok && i < old->asset_count; i++) {
        const AssetState *asset = &old->assets[i];
        bool stays = state_find_asset(state, asset, &at);
        for (size_t j = 0; !stays && j < state->asset_count; j++) // it may have been made anew
            stays = state->assets[j].kind == asset->kind &&
                    text_equal(*state->assets[j].id, *asset->id);
        ok = stays || encode_remove(asset->kind == ASSET_MESH ? REMOVE_MESH : REMOVE_TEXTURE,
                                    *asset->id, sink);
    }
    return ok;
}

static bool set_controls(const Text *old, const Text *controls, CallSink sink) {
    bool ok = true;
    Control control;
    for (size_t offset = 0; ok && old != controls && controls_next(old, &offset, &control);)
        ok = encode_remove(REMOVE_CONTROL, control.id, sink);
    for (size_t offset = 0; ok && old != controls && controls_next(controls, &offset, &control);)
        ok = encode_control(&control, sink);
    return ok;
}

static bool encode_change(const SceneState *old, const SceneState *state, CallSink sink) {
    const SceneSettings *settings = &state->settings;
    return remove_objects(old, state, sink) &&
           (settings->steps == old->settings.steps || encode_step(settings, sink)) &&
           encode_clock(state, sink) && encode_view(&settings->view_settings, UINT64_MAX, sink) &&
           set_controls(old->settings.controls, settings->controls, sink) &&
           set_assets(old, state, sink) && set_objects(old, state, sink) &&
           remove_assets(old, state, sink) && encode_camera(state, sink);
}

// It borrows from both.
static SceneState as_seen_now(const Exporter *exporter, const SceneState *state) {
    const SceneSettings *now = &exporter->present->settings;
    SceneState seen = *state;
    seen.settings.series = now->series;
    seen.settings.camera = exporter->camera;
    seen.settings.camera_set = true;
    seen.settings.aspect = exporter->aspect;
    if (!now->followed ||
        (seen.settings.followed && !text_equal(*now->followed, *seen.settings.followed)))
        seen.settings.followed = NULL;
    return seen;
}

static bool write_state(Exporter *exporter, const SceneState *old, const SceneState *state) {
    const CallSink sink = {add_call, exporter};
    const SceneState seen = as_seen_now(exporter, state);
    const bool marks = state->settings.steps > (old ? old->settings.steps : 0);
    exporter->marks += marks && old;
    exporter->record =
        (StoredRecord){.moment = (double)exporter->marks * STEP_SECONDS, .time = state->time};
    if (!(old ? encode_change(old, &seen, sink) : encode_state(&seen, sink)))
        return false;
    exporter->record.steps = marks ? state->settings.steps : 0;
    if (!encode_clock(&seen, sink))
        return false;
    if (state == exporter->present || exporter->since_keyframe < keyframe_gap(keyframe_cost(state)))
        return true;
    exporter->since_keyframe = 0;
    return keyframe_write(exporter->writer, &seen, exporter->record.moment);
}

uint8_t *exporter_next(Exporter *exporter, size_t *size) {
    const SceneState **states = exporter->states.items;
    bool ok = true;
    while (ok && !exporter->ended && exporter->piece.size < PIECE_BYTES) {
        const size_t index = exporter->written++;
        exporter->ended = index == exporter->states.count;
        ok = write_state(exporter, index ? states[index - 1] : NULL,
                         exporter->ended ? exporter->present : states[index]) &&
             (!exporter->ended || block_writer_end(exporter->writer));
        if (index) {
            mem_release(states[index - 1]);
            states[index - 1] = NULL;
        }
    }
    uint8_t *piece = ok ? mem_retain(exporter->piece.bytes.items) : NULL;
    *size = exporter->piece.size;
    writer_finish(&exporter->piece);
    return piece;
}

uint64_t exporter_offset(const Exporter *exporter) {
    return block_writer_size(exporter->writer);
}

bool exporter_ended(const Exporter *exporter) {
    return exporter->ended;
}
