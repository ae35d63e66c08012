#include "base/async_writer.h"

#include "base/dynamic_array.h"
#include "base/platform/file.h"
#include "base/platform/thread.h"
#include "base/reclaim.h"

#include <errno.h>
#include <stdatomic.h>

#define SYNC_SECONDS 1.0
enum { MOST_UNWRITTEN = 16 << 20 }; // bytes, and then one more put
enum { LARGE_ENTRY = 1 << 20 };

typedef DYN_ARRAY(AsyncEntry) Entries;

// A queue, and the thread that empties it.
typedef struct Stage {
    AsyncWriter *writer;
    void (*run)(AsyncWriter *writer, const AsyncEntry *entries, size_t count);
    Thread thread;
    bool has_thread, closing;
    Condition more;
    Entries waiting;
} Stage;

struct AsyncWriter {
    FILE *file;
    AsyncCallbacks callbacks;
    Thread sync_thread;
    bool has_sync_thread;
    uint64_t queued;
    atomic_uint_fast64_t done;
    atomic_bool failed;

    Lock lock;
    // An entry of `writing` that has no block says that `size` more queued bytes are done.
    Stage encoding, writing;
    size_t unwritten;
    Condition room, closed;
};

void async_writer_fail(AsyncWriter *writer, int cause) {
    lock_acquire(&writer->lock);
    if (!writer->failed)
        writer->callbacks.failed(writer->callbacks.context, cause);
    writer->failed = true;
    lock_release(&writer->lock);
}

static void stage_run(void *argument) {
    Stage *stage = argument;
    for (;;) {
        lock_acquire(&stage->writer->lock);
        while (!stage->waiting.count && !stage->closing)
            condition_wait(&stage->more, &stage->writer->lock);
        Entries entries = stage->waiting;
        stage->waiting = (Entries){0};
        lock_release(&stage->writer->lock);
        if (!entries.count)
            return;
        stage->run(stage->writer, entries.items, entries.count);
        DYN_ARRAY_FINISH(&entries);
    }
}

static void stage_start(Stage *stage, AsyncWriter *writer, bool threaded) {
    stage->writer = writer;
    condition_init(&stage->more);
    stage->has_thread = threaded && thread_start(&stage->thread, stage_run, stage);
}

// From then on it runs its entries as they are added.
static void stage_stop(Stage *stage) {
    lock_acquire(&stage->writer->lock);
    stage->closing = true;
    condition_wake_one(&stage->more);
    lock_release(&stage->writer->lock);
    if (stage->has_thread)
        thread_join(&stage->thread);
    stage->has_thread = false;
    condition_finish(&stage->more);
}

// When memory runs out, the writer fails and the entry is dropped.
static bool stage_add(Stage *stage, AsyncEntry entry) {
    if (!stage->has_thread) {
        stage->run(stage->writer, &entry, 1);
        return true;
    }
    lock_acquire(&stage->writer->lock);
    const bool added = DYN_ARRAY_PUSH(&stage->waiting, entry);
    condition_wake_one(&stage->more);
    lock_release(&stage->writer->lock);
    if (!added) {
        mem_release(entry.block);
        async_writer_fail(stage->writer, ENOMEM);
    }
    return added;
}

static void add_done(AsyncWriter *writer, uint64_t size) {
    writer->done += size;
    writer->callbacks.written(writer->callbacks.context);
}

static void write_entries(AsyncWriter *writer, const AsyncEntry *entries, size_t count) {
    for (const AsyncEntry *entry = entries; entry < entries + count; entry++) {
        // Once the kernel has it, it outlives this process.
        if (!writer->failed &&
            (entry->block ? fwrite(entry->block, entry->size, 1, writer->file) != 1
                          : fflush(writer->file)))
            async_writer_fail(writer, errno);
        if (!entry->block) {
            add_done(writer, entry->size);
            continue;
        }
        mem_release(entry->block);
        lock_acquire(&writer->lock);
        writer->unwritten -= entry->size;
        condition_wake_one(&writer->room);
        lock_release(&writer->lock);
    }
}

bool async_writer_put(AsyncWriter *writer, const void *data, size_t size) {
    lock_acquire(&writer->lock);
    while (writer->unwritten > MOST_UNWRITTEN)
        condition_wait(&writer->room, &writer->lock);
    writer->unwritten += size;
    lock_release(&writer->lock);
    const void *copy = mem_copy(data, size);
    errno = ENOMEM;
    return copy && stage_add(&writer->writing, (AsyncEntry){.size = size, .block = copy}) &&
           !writer->failed;
}

static uint64_t entry_size(const AsyncEntry *entry) {
    return (uint64_t)sizeof *entry + entry->size;
}

// What has been accepted must be written, so this may pass the budget.
static void encode_batch(AsyncWriter *writer, const AsyncEntry *entries, size_t count) {
    const bool before = mem_allow_over_budget(true);
    if (!writer->failed && !writer->callbacks.encode(writer->callbacks.context, entries, count))
        async_writer_fail(writer, errno);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += entry_size(&entries[i]);
        mem_release(entries[i].block);
    }
    if (!stage_add(&writer->writing, (AsyncEntry){.size = size}))
        add_done(writer, size);
    mem_allow_over_budget(before);
}

// A large entry ends a batch, so that its sender goes on while the next is encoded.
static void encode_entries(AsyncWriter *writer, const AsyncEntry *entries, size_t count) {
    for (size_t first = 0, end = 1; end <= count; end++)
        if (end == count || entries[end - 1].size > LARGE_ENTRY) {
            encode_batch(writer, entries + first, end - first);
            first = end;
        }
}

static void sync_file(AsyncWriter *writer) {
    if (!file_sync(writer->file))
        async_writer_fail(writer, errno);
}

// Apart from the thread that writes, which would take no entries while it waited for the disk.
static void sync_until_closed(void *argument) {
    AsyncWriter *writer = argument;
    for (uint64_t synced = 0;;) {
        lock_acquire(&writer->lock);
        if (!writer->writing.closing)
            condition_wait_for(&writer->closed, &writer->lock, SYNC_SECONDS);
        bool closing = writer->writing.closing;
        lock_release(&writer->lock);
        if (closing)
            return;
        uint64_t done = writer->done;
        if (done != synced)
            sync_file(writer);
        synced = done;
    }
}

AsyncWriter *async_writer_create(FILE *file, AsyncCallbacks callbacks) {
    AsyncWriter *writer = mem_zalloc(sizeof *writer);
    if (!writer)
        return NULL;
    writer->file = file;
    writer->callbacks = callbacks;
    writer->encoding.run = encode_entries;
    writer->writing.run = write_entries;
    lock_init(&writer->lock);
    condition_init(&writer->room);
    condition_init(&writer->closed);
    writer->has_sync_thread = thread_start(&writer->sync_thread, sync_until_closed, writer);
    stage_start(&writer->writing, writer, writer->has_sync_thread);
    stage_start(&writer->encoding, writer, writer->writing.has_thread);
    return writer;
}

void async_writer_destroy(AsyncWriter *writer) {
    stage_stop(&writer->encoding);
    stage_stop(&writer->writing);
    condition_wake_one(&writer->closed);
    if (writer->has_sync_thread)
        thread_join(&writer->sync_thread);
    encode_batch(writer, NULL, 0);
    sync_file(writer);
    if (fclose(writer->file))
        async_writer_fail(writer, errno);
    condition_finish(&writer->room);
    condition_finish(&writer->closed);
    lock_finish(&writer->lock);
    mem_release(writer);
}

void async_writer_append(AsyncWriter *writer, AsyncEntry entry) {
    if (stage_add(&writer->encoding, entry))
        writer->queued += entry_size(&entry);
    if (!writer->has_sync_thread)
        sync_file(writer);
}

uint64_t async_writer_queued(const AsyncWriter *writer) {
    return writer->queued;
}

uint64_t async_writer_done(const AsyncWriter *writer) {
    return writer->done;
}
