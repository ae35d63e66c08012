#include "base/async_writer.h"

#include "base/dynamic_array.h"
#include "base/platform/file.h"
#include "base/platform/thread.h"

#include <errno.h>
#include <stdatomic.h>

#define SYNC_SECONDS 1.0

typedef DYN_ARRAY(AsyncEntry) Entries;

struct AsyncWriter {
    FILE *file;
    AsyncCallbacks callbacks;
    Thread write_thread, sync_thread;
    bool has_write_thread, has_sync_thread;
    uint64_t queued;
    atomic_uint_fast64_t done;
    atomic_bool failed;

    Lock lock;
    Condition more, closed;
    Entries waiting;
    bool closing;
};

void async_writer_fail(AsyncWriter *writer, int cause) {
    lock_acquire(&writer->lock);
    if (!writer->failed)
        writer->callbacks.failed(writer->callbacks.context, cause);
    writer->failed = true;
    lock_release(&writer->lock);
}

static uint64_t entry_size(const AsyncEntry *entry) {
    return (uint64_t)sizeof *entry + entry->size;
}

static void write_entries(AsyncWriter *writer, AsyncEntry *entries, size_t count) {
    uint64_t size = 0;
    if (!writer->failed && !writer->callbacks.write(writer->callbacks.context, entries, count))
        async_writer_fail(writer, errno);
    for (AsyncEntry *entry = entries; count && entry < entries + count; entry++) {
        size += entry_size(entry);
        mem_release(entry->block);
    }
    // Once the kernel has it, it outlives this process.
    if (!writer->failed && fflush(writer->file))
        async_writer_fail(writer, errno);
    writer->done += size;
    writer->callbacks.written(writer->callbacks.context);
}

static void sync_file(AsyncWriter *writer) {
    if (!file_sync(writer->file))
        async_writer_fail(writer, errno);
}

static void write_until_closed(void *argument) {
    AsyncWriter *writer = argument;
    for (;;) {
        lock_acquire(&writer->lock);
        while (!writer->waiting.count && !writer->closing)
            condition_wait(&writer->more, &writer->lock);
        Entries entries = writer->waiting;
        writer->waiting = (Entries){0};
        lock_release(&writer->lock);
        if (!entries.count)
            return;
        write_entries(writer, entries.items, entries.count);
        DYN_ARRAY_FINISH(&entries);
    }
}

// Apart from the write thread, which would take no entries while it waited for the disk.
static void sync_until_closed(void *argument) {
    AsyncWriter *writer = argument;
    for (uint64_t synced = 0;;) {
        lock_acquire(&writer->lock);
        if (!writer->closing)
            condition_wait_for(&writer->closed, &writer->lock, SYNC_SECONDS);
        bool closing = writer->closing;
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
    lock_init(&writer->lock);
    condition_init(&writer->more);
    condition_init(&writer->closed);
    writer->has_sync_thread = thread_start(&writer->sync_thread, sync_until_closed, writer);
    writer->has_write_thread =
        writer->has_sync_thread && thread_start(&writer->write_thread, write_until_closed, writer);
    return writer;
}

void async_writer_destroy(AsyncWriter *writer) {
    lock_acquire(&writer->lock);
    writer->closing = true;
    condition_wake_one(&writer->more);
    condition_wake_one(&writer->closed);
    lock_release(&writer->lock);
    if (writer->has_write_thread)
        thread_join(&writer->write_thread);
    if (writer->has_sync_thread)
        thread_join(&writer->sync_thread);
    write_entries(writer, NULL, 0);
    sync_file(writer);
    if (fclose(writer->file))
        async_writer_fail(writer, errno);
    condition_finish(&writer->more);
    condition_finish(&writer->closed);
    lock_finish(&writer->lock);
    mem_release(writer);
}

void async_writer_append(AsyncWriter *writer, AsyncEntry entry) {
    if (!writer->has_write_thread) {
        writer->queued += entry_size(&entry);
        write_entries(writer, &entry, 1);
        sync_file(writer);
        return;
    }
    lock_acquire(&writer->lock);
    bool added = DYN_ARRAY_PUSH(&writer->waiting, entry);
    condition_wake_one(&writer->more);
    lock_release(&writer->lock);
    if (added) {
        writer->queued += entry_size(&entry);
    } else {
        mem_release(entry.block);
        async_writer_fail(writer, ENOMEM);
    }
}

uint64_t async_writer_queued(const AsyncWriter *writer) {
    return writer->queued;
}

uint64_t async_writer_done(const AsyncWriter *writer) {
    return writer->done;
}
