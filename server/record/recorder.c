#include "server/record/recorder.h"

#include "base/log.h"
#include "base/platform/file.h"
#include "base/platform/thread.h"
#include "server/methods/batch.h"
#include "server/methods/dispatch.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

#define SYNC_SECONDS 1.0

typedef struct Entry {
    RecordHeader header;
    const void *data, *block;
} Entry;

typedef VECTOR(Entry) Entries;

struct Recorder {
    FILE *file;
    Thread writer, syncer;
    void (*wake)(void *);
    void *context;
    uint64_t queued;
    double first_wall, last_wall;
    atomic_uint_fast64_t written;
    atomic_bool failed; // `failure` is set first

    Lock lock;
    Condition more, closed;
    Entries waiting;
    Error failure;
    bool closing;
};

static void fail(Recorder *recorder, int cause) {
    lock_acquire(&recorder->lock);
    if (!recorder->failed) {
        error_set(&recorder->failure, ERROR_LIMIT_EXCEEDED,
                  "the recording has stopped: %s; what was written before still plays",
                  strerror(cause));
        log_line("%s", recorder->failure.message);
        recorder->failed = true;
    }
    lock_release(&recorder->lock);
}

static uint64_t entry_size(const Entry *entry) {
    return sizeof(Entry) + entry->header.size;
}

static void write_entries(Recorder *recorder, Entries *entries) {
    uint64_t size = 0;
    for (Entry *entry = entries->items; entry < entries->items + entries->count; entry++) {
        entry->header.message_check = checksum(entry->data, entry->header.size);
        entry->header.check = HEADER_CHECKSUM(&entry->header);
        if (!recorder->failed &&
            (fwrite(&entry->header, sizeof entry->header, 1, recorder->file) != 1 ||
             fwrite(entry->data, entry->header.size, 1, recorder->file) != 1))
            fail(recorder, errno);
        size += entry_size(entry);
        mem_release(entry->block);
    }
    // Once the kernel has it, it outlives this process.
    if (!recorder->failed && fflush(recorder->file))
        fail(recorder, errno);
    recorder->written += size;
    recorder->wake(recorder->context);
}

static void write_all(void *argument) {
    Recorder *recorder = argument;
    for (;;) {
        lock_acquire(&recorder->lock);
        while (!recorder->waiting.count && !recorder->closing)
            condition_wait(&recorder->more, &recorder->lock);
        Entries entries = recorder->waiting;
        recorder->waiting = (Entries){0};
        lock_release(&recorder->lock);
        if (!entries.count)
            return;
        write_entries(recorder, &entries);
        VECTOR_FINISH(&entries);
    }
}

// Apart from the writer, which would take no calls while it waited for the disk.
static void sync_often(void *argument) {
    Recorder *recorder = argument;
    for (uint64_t synced = 0;;) {
        lock_acquire(&recorder->lock);
        if (!recorder->closing)
            condition_wait_for(&recorder->closed, &recorder->lock, SYNC_SECONDS);
        bool closing = recorder->closing;
        lock_release(&recorder->lock);
        if (closing)
            return;
        uint64_t written = recorder->written;
        if (written != synced && !file_sync(recorder->file))
            fail(recorder, errno);
        synced = written;
    }
}

static void stop_threads(Recorder *recorder, bool has_syncer) {
    lock_acquire(&recorder->lock);
    recorder->closing = true;
    condition_wake_one(&recorder->more);
    condition_wake_one(&recorder->closed);
    lock_release(&recorder->lock);
    thread_join(&recorder->writer);
    if (has_syncer)
        thread_join(&recorder->syncer);
}

static void finish_locks(Recorder *recorder) {
    condition_finish(&recorder->more);
    condition_finish(&recorder->closed);
    lock_finish(&recorder->lock);
}

Recorder *recorder_open(const char *path, int width, int height, void (*wake)(void *),
                        void *context, Error *error) {
    FileHeader header = {
        .version = RECORDING_VERSION, .width = (uint32_t)width, .height = (uint32_t)height};
    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    header.check = HEADER_CHECKSUM(&header);
    Recorder *recorder = mem_zalloc(sizeof *recorder);
    FILE *file = recorder ? file_create(path) : NULL;
    if (file && fwrite(&header, sizeof header, 1, file) == 1 && !fflush(file)) {
        *recorder = (Recorder){.file = file, .wake = wake, .context = context};
        lock_init(&recorder->lock);
        condition_init(&recorder->more);
        condition_init(&recorder->closed);
        if (thread_start(&recorder->writer, write_all, recorder)) {
            if (thread_start(&recorder->syncer, sync_often, recorder))
                return recorder;
            stop_threads(recorder, false);
        }
        finish_locks(recorder);
        errno = EAGAIN;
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
    stop_threads(recorder, true);
    if (!file_sync(recorder->file))
        fail(recorder, errno);
    if (fclose(recorder->file))
        fail(recorder, errno);
    bool whole = !recorder->failed;
    finish_locks(recorder);
    mem_release(recorder);
    return whole;
}

// An accepted call must be recorded, so this may pass the budget; the server bounds the backlog.
static void add(Recorder *recorder, RecordKind kind, Moment moment, Text message,
                const void *block) {
    if (recorder->failed)
        return;
    if (!recorder->queued)
        recorder->first_wall = moment.wall;
    recorder->last_wall = moment.wall;
    bool before = mem_overdraft(true);
    Entry entry = {
        {(uint32_t)message.size, kind, moment.wall - recorder->first_wall, moment.time, 0, 0},
        message.data,
        mem_retain(block)};
    if (!block)
        entry.data = entry.block = mem_copy(message.data, message.size);
    lock_acquire(&recorder->lock);
    bool added = entry.block && message.size && VECTOR_PUSH(&recorder->waiting, entry);
    condition_wake_one(&recorder->more);
    lock_release(&recorder->lock);
    mem_overdraft(before);
    if (added) {
        recorder->queued += entry_size(&entry);
    } else {
        mem_release(entry.block);
        fail(recorder, ENOMEM);
    }
}

static void add_written(Recorder *recorder, RecordKind kind, Moment moment, MsgpackWriter *writer) {
    add(recorder, kind, moment, writer->failed ? (Text){"", 0} : writer_piece(writer, 0),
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

static void add_earlier_pieces(Recorder *recorder, Moment moment, const Call *call) {
    const Piece *pieces;
    size_t count = call_has_effect(call) ? call_earlier_pieces(call, &pieces) : 0;
    for (size_t i = 0; i < count; i++)
        add(recorder, RECORD_CALL, moment, pieces[i].bytes, pieces[i].block);
}

// With `viewed`, a batch ends by setting that stage's camera.
static void add_message(Recorder *recorder, Moment moment, const Call *call, Piece piece,
                        const SceneSettings *viewed) {
    add_earlier_pieces(recorder, moment, call);
    for (size_t i = 0; i < call->inner_count; i++)
        add_earlier_pieces(recorder, moment, &call->inner[i]);
    if (!viewed && count_accepted(call) == call->inner_count) {
        add(recorder, RECORD_CALL, moment, piece.bytes, piece.block);
        return;
    }
    MsgpackWriter writer = {.vital = true};
    write_accepted(&writer, call, viewed != NULL);
    if (viewed) {
        write_array(&writer, 2);
        write_string(&writer, "camera");
        write_settings_view(&writer, viewed);
    }
    add_written(recorder, RECORD_CALL, moment, &writer);
}

static void add_messages(Recorder *recorder, Moment moment, const Call *call, Piece piece,
                         const SceneSettings *viewed) {
    BatchPart *const *parts;
    size_t count = call_batch_parts(call, &parts);
    if (!count)
        add_message(recorder, moment, call, piece, viewed);
    for (size_t i = 0, first = 0; i < count; i++) {
        Call part = parts[i]->message.call;
        part.inner = call->inner + first; // these have the outcomes
        first += part.inner_count;
        add_message(recorder, moment, &part, parts[i]->piece, i + 1 == count ? viewed : NULL);
    }
}

void recorder_add_call(Recorder *recorder, Moment moment, const Call *call, Text message,
                       const void *block) {
    if (call_has_effect(call) && (call->method != METHOD_BATCH || count_accepted(call)))
        add_messages(recorder, moment, call, (Piece){message, block}, NULL);
}

void recorder_add_batch_with_camera(Recorder *recorder, Moment moment, const Call *batch,
                                    const Scene *scene) {
    add_messages(recorder, moment, batch, (Piece){0}, &scene->settings);
}

void recorder_add_camera(Recorder *recorder, const Scene *scene, RecordKind kind) {
    MsgpackWriter writer = {.vital = true};
    write_notification_head(&writer, "camera");
    write_settings_view(&writer, &scene->settings);
    add_written(recorder, kind, (Moment){scene->wall, scene->time}, &writer);
}

void recorder_add_rate(Recorder *recorder, const Scene *scene) {
    MsgpackWriter writer = {.vital = true};
    write_notification_head(&writer, "clock");
    write_map(&writer, 1);
    write_number(write_key(&writer, "rate"), scene->settings.clock.rate);
    add_written(recorder, RECORD_CALL, (Moment){scene->wall, scene->time}, &writer);
}

uint64_t recorder_queued(const Recorder *recorder) {
    return recorder->queued;
}

uint64_t recorder_written(const Recorder *recorder) {
    return recorder->written;
}

double recorder_last_wall(const Recorder *recorder) {
    return recorder->last_wall;
}

const Error *recorder_failure(const Recorder *recorder) {
    return recorder->failed ? &recorder->failure : NULL;
}
