#include "server/record/recorder.h"

#include "base/async_writer.h"
#include "base/log.h"
#include "base/platform/file.h"
#include "base/reclaim.h"
#include "server/methods/batch.h"
#include "server/methods/dispatch.h"
#include "server/record/keyframe.h"

#include <errno.h>
#include <stdatomic.h>

enum { BACKLOG = 16 << 20 };

struct Recorder {
    FILE *file;
    AsyncWriter *writer;
    BlockWriter *blocks; // for the writer's thread
    void (*wake)(void *);
    void *context;
    double first_wall, last_wall;
    uint64_t steps;                        // at the last mark
    uint64_t since_keyframe, keyframe_gap; // costs; a keyframe is not due before the second
    Error failure;
    atomic_bool failed; // `failure` is set first
};

_Static_assert(sizeof(StoredRecord) == sizeof((AsyncEntry){0}.header), "an entry is a record");

// An entry is a message, or for a keyframe a SceneState. With none, the recording ends.
static bool encode_entries(void *context, const AsyncEntry *entries, size_t count) {
    const Recorder *recorder = context;
    errno = ENOMEM;
    bool ok = true;
    for (const AsyncEntry *entry = entries; ok && count && entry < entries + count; entry++) {
        StoredRecord record;
        memcpy(&record, entry->header, sizeof record);
        ok = record.kind == RECORD_STATE
                 ? keyframe_write(recorder->blocks, entry->block, record.moment)
                 : block_writer_add(recorder->blocks, record, (Text){entry->data, entry->size});
    }
    return ok && (count ? block_writer_flush : block_writer_end)(recorder->blocks);
}

// The header goes straight to the file, so that a disk which is full stops the server's start.
static bool put_bytes(void *context, const void *data, size_t size) {
    const Recorder *recorder = context;
    return recorder->writer ? async_writer_put(recorder->writer, data, size)
                            : put_in_file(recorder->file, data, size);
}

static void on_written(void *context) {
    const Recorder *recorder = context;
    recorder->wake(recorder->context);
}

static void on_failed(void *context, int cause) {
    Recorder *recorder = context;
    error_set(&recorder->failure, ERROR_LIMIT_EXCEEDED,
              "the recording has stopped: %s; what was written before still plays",
              strerror(cause));
    log_line("%s", recorder->failure.message);
    recorder->failed = true;
}

Recorder *recorder_open(const char *path, const Scene *scene, double precision,
                        void (*wake)(void *), void *context, Error *error) {
    Recorder *recorder = mem_zalloc_over_budget(sizeof *recorder);
    FILE *file = recorder ? file_create(path) : NULL;
    if (file) {
        *recorder = (Recorder){
            .file = file, .wake = wake, .context = context, .keyframe_gap = keyframe_gap(1)};
        errno = ENOMEM;
        const bool before = mem_allow_over_budget(true);
        recorder->blocks = block_writer_create((ByteSink){put_bytes, recorder}, scene->width,
                                               scene->height, precision);
        if (recorder->blocks && !fflush(file))
            recorder->writer = async_writer_create(
                file, (AsyncCallbacks){encode_entries, on_written, on_failed, recorder});
        mem_allow_over_budget(before);
        if (recorder->writer)
            return recorder;
        mem_release(recorder->blocks);
    }
    error_set(error, ERROR_INVALID_ARGUMENT, "cannot record to %s: %s", text_show_path(path).text,
              errno == EEXIST ? "the file exists, and is never overwritten" : strerror(errno));
    bool created = file && file_is_regular(file);
    if (file)
        fclose(file);
    if (created) // or it would stand in the way of the next try
        remove(path);
    mem_release(recorder);
    return NULL;
}

bool recorder_close(Recorder *recorder) {
    async_writer_destroy(recorder->writer);
    bool whole = !recorder->failed;
    mem_release(recorder->blocks);
    mem_release(recorder);
    return whole;
}

// An accepted call must be recorded, so this may pass the budget; the server bounds the backlog.
static void add(Recorder *recorder, RecordKind kind, Timestamp timestamp, Text message,
                const void *block) {
    if (recorder->failed)
        return;
    if (!recorder_queued(recorder))
        recorder->first_wall = timestamp.wall;
    recorder->last_wall = timestamp.wall;
    recorder->steps = MAX(recorder->steps, timestamp.steps);
    recorder->since_keyframe += record_cost(message.size);
    StoredRecord header = {.kind = (uint16_t)kind,
                           .moment = timestamp.wall - recorder->first_wall,
                           .time = timestamp.time,
                           .steps = timestamp.steps};
    AsyncEntry entry = {.data = message.data, .size = message.size, .block = mem_retain(block)};
    memcpy(entry.header, &header, sizeof header);
    bool before = mem_allow_over_budget(true);
    if (!block)
        entry.data = entry.block = mem_copy(message.data, message.size);
    if (entry.block && message.size) {
        async_writer_append(recorder->writer, entry);
    } else {
        mem_release(entry.block);
        async_writer_fail(recorder->writer, ENOMEM);
    }
    mem_allow_over_budget(before);
}

static void add_written(Recorder *recorder, RecordKind kind, Timestamp timestamp,
                        MsgpackWriter *writer) {
    add(recorder, kind, timestamp, writer->failed ? (Text){"", 0} : writer_piece(writer, 0),
        writer->bytes.items);
    writer_finish(writer);
}

static size_t count_accepted(const Call *batch) {
    size_t accepted = 0;
    for (size_t i = 0; i < batch->inner_count; i++)
        accepted += call_has_effect(&batch->inner[i]);
    return accepted;
}

// A call that was refused for memory would succeed on replay. `more` calls follow.
static void write_accepted(MsgpackWriter *writer, const Call *batch, size_t more) {
    write_notification_head(writer, "batch");
    const Arg *part = &batch->args[BATCH_PART];
    write_map(writer, 1 + arg_given(part));
    if (arg_given(part))
        write_numbers(write_key(writer, "part"), part->number, 2);
    write_array(write_key(writer, "calls"), count_accepted(batch) + more);
    for (size_t i = 0; i < batch->inner_count; i++)
        if (call_has_effect(&batch->inner[i]))
            write_object(writer, &batch->args[BATCH_CALLS].list.ptr[i]);
}

static void add_earlier_messages(Recorder *recorder, Timestamp timestamp, const Call *call) {
    const RawMessage *messages;
    timestamp.steps = 0;
    size_t count = call_has_effect(call) ? call_earlier_messages(call, &messages) : 0;
    for (size_t i = 0; i < count; i++)
        add(recorder, RECORD_CALL, timestamp, messages[i].bytes, messages[i].block);
}

// With `viewed`, a batch ends by setting those settings' camera.
static void add_message(Recorder *recorder, Timestamp timestamp, const Call *call, RawMessage raw,
                        const SceneSettings *viewed) {
    add_earlier_messages(recorder, timestamp, call);
    for (size_t i = 0; i < call->inner_count; i++)
        add_earlier_messages(recorder, timestamp, &call->inner[i]);
    if (!viewed && count_accepted(call) == call->inner_count) {
        add(recorder, RECORD_CALL, timestamp, raw.bytes, raw.block);
        return;
    }
    MsgpackWriter writer = {.over_budget = true};
    write_accepted(&writer, call, viewed != NULL);
    if (viewed) {
        write_array(&writer, 2);
        write_string(&writer, "camera");
        write_settings_view(&writer, viewed, true);
    }
    add_written(recorder, RECORD_CALL, timestamp, &writer);
}

static void add_messages(Recorder *recorder, Timestamp timestamp, const Call *call, RawMessage raw,
                         const SceneSettings *viewed) {
    BatchPart *const *parts;
    size_t count = call_batch_parts(call, &parts);
    if (!count)
        add_message(recorder, timestamp, call, raw, viewed);
    for (size_t i = 0, first = 0; i < count; i++) {
        Call part = parts[i]->message.call;
        part.inner = call->inner + first; // these have the outcomes
        first += part.inner_count;
        const bool last = i + 1 == count;
        add_message(recorder,
                    (Timestamp){timestamp.wall, timestamp.time, last ? timestamp.steps : 0}, &part,
                    parts[i]->raw, last ? viewed : NULL);
    }
}

void recorder_add_call(Recorder *recorder, Timestamp timestamp, const Call *call, Text message,
                       const void *block) {
    if (call_has_effect(call) && (call->method != METHOD_BATCH || count_accepted(call)))
        add_messages(recorder, timestamp, call, (RawMessage){message, block}, NULL);
}

void recorder_add_batch_with_camera(Recorder *recorder, Timestamp timestamp, const Call *batch,
                                    const Scene *scene) {
    add_messages(recorder, timestamp, batch, (RawMessage){0}, &scene->settings);
}

static void add_camera(Recorder *recorder, const Scene *scene, RecordKind kind, bool as_stored) {
    MsgpackWriter writer = {.over_budget = true};
    write_notification_head(&writer, "camera");
    write_settings_view(&writer, &scene->settings, as_stored);
    add_written(recorder, kind, (Timestamp){scene->wall, scene->time, 0}, &writer);
}

void recorder_add_camera(Recorder *recorder, const Scene *scene, RecordKind kind) {
    add_camera(recorder, scene, kind, false);
}

void recorder_add_camera_outcome(Recorder *recorder, const Scene *scene, RecordKind kind) {
    add_camera(recorder, scene, kind, true);
}

void recorder_add_rate(Recorder *recorder, const Scene *scene) {
    MsgpackWriter writer = {.over_budget = true};
    write_notification_head(&writer, "clock");
    write_map(&writer, 1);
    write_number(write_key(&writer, "rate"), scene->settings.clock.rate);
    add_written(recorder, RECORD_CALL, (Timestamp){scene->wall, scene->time, 0}, &writer);
}

void recorder_add_keyframe_if_due(Recorder *recorder, Scene *scene) {
    // After live_skip_steps(), a replay has another count of steps until the next mark.
    if (recorder->failed || recorder->since_keyframe < recorder->keyframe_gap ||
        scene->settings.steps != recorder->steps || scene->wall != recorder->last_wall)
        return;
    // While the disk is behind, a keyframe would hold up a program.
    if (recorder_queued(recorder) - async_writer_done(recorder->writer) > BACKLOG &&
        recorder->since_keyframe < 3 * recorder->keyframe_gap)
        return;
    const bool before = mem_optional(true);
    const SceneState *state = scene_state(scene);
    mem_optional(before);
    const uint64_t cost = state ? keyframe_cost(state) : recorder->since_keyframe;
    const uint64_t gap = keyframe_gap(cost);
    if (!state || recorder->since_keyframe < gap - gap / 8) { // the scene has grown
        recorder->keyframe_gap = gap;
        mem_release(state);
        return;
    }
    const StoredRecord header = {.kind = RECORD_STATE,
                                 .moment = scene->wall - recorder->first_wall};
    AsyncEntry entry = {.size = (size_t)cost, .block = state};
    memcpy(entry.header, &header, sizeof header);
    const bool was_over = mem_allow_over_budget(true);
    async_writer_append(recorder->writer, entry);
    mem_allow_over_budget(was_over);
    recorder->keyframe_gap = gap;
    recorder->since_keyframe = 0;
}

uint64_t recorder_queued(const Recorder *recorder) {
    return async_writer_queued(recorder->writer);
}

uint64_t recorder_written(const Recorder *recorder) {
    return async_writer_done(recorder->writer);
}

double recorder_last_wall(const Recorder *recorder) {
    return recorder->last_wall;
}

const Error *recorder_failure(const Recorder *recorder) {
    return recorder->failed ? &recorder->failure : NULL;
}
