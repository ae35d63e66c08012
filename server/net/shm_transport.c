#include "server/net/shm_transport.h"

#include <stdatomic.h>

typedef _Atomic uint32_t RunLength;

// Less than the first is as fast through the socket. A budget under the second has better uses.
enum { LEAST_LENT = 256 << 10, LEAST_BUDGET = 16 * SHM_INWARD, PART = 512 << 10 };

static bool read_count(const Incoming *incoming, size_t *at, uint64_t *count) {
    if (*at == incoming->size)
        return false;
    uint8_t format = incoming->data[(*at)++];
    *count = format < 0x80 ? format : 0;
    if (format < 0xcc || format > 0xd3) // not an integer with a body; the scan has seen that body
        return format < 0x80;
    for (int left = 1 << (format & 3); left > 0; left--)
        *count = *count << 8 | incoming->data[(*at)++];
    return true;
}

Notice notice_read(const Incoming *incoming) {
    Notice notice = {0};
    size_t at = 2;
    uint8_t kind = incoming->data[1];
    if (incoming->data[0] == 0x93 && kind >= NOTICE_PIECE && kind <= NOTICE_RUN &&
        read_count(incoming, &at, &notice.offset) && read_count(incoming, &at, &notice.size))
        notice.kind = kind;
    return notice;
}

void notice_write(MsgpackWriter *writer, Notice notice) {
    write_array(writer, 3);
    write_int(writer, notice.kind);
    write_int(writer, (int64_t)notice.offset);
    write_int(writer, (int64_t)notice.size);
}

static void finish(void *block) {
    ShmTransport *shm = block;
    if (shm->memory.bytes)
        shared_finish(&shm->memory);
    receive_buffer_finish(&shm->receive_buffer);
    mem_refund(shm->charged);
}

static bool charge_up_to(ShmTransport *shm, size_t size) {
    if (size > shm->charged && (mem_under_pressure() || !mem_charge(size - shm->charged)))
        return false;
    shm->charged = MAX(shm->charged, size);
    return true;
}

ShmTransport *shm_offer(intptr_t socket) {
    MsgpackWriter answer = {0};
    notice_write(&answer, (Notice){NOTICE_SHARE, SHM_INWARD, SHM_OUTWARD});
    ShmTransport *shm = mem_limit() >= LEAST_BUDGET ? mem_object(sizeof *shm, finish) : NULL;
    SharedMemory memory;
    bool sent =
        shm && !answer.failed && charge_up_to(shm, SHM_INWARD) &&
        shared_offer(&memory, SHM_INWARD + SHM_OUTWARD, socket, answer.bytes.items, answer.size);
    writer_finish(&answer);
    if (!sent) {
        mem_release(shm);
        return NULL;
    }
    shm->memory = memory;
    return shm;
}

bool shm_begin(ShmTransport *shm, Notice notice, Error *error) {
    if (!notice.size || notice.size > SHM_INWARD || notice.offset > SHM_INWARD - notice.size)
        return FAIL(error, ERROR_BAD_MESSAGE,
                    "a piece of %llu bytes at %llu: expected 1 or more, within the first %d of the "
                    "shared memory",
                    (unsigned long long)notice.size, (unsigned long long)notice.offset, SHM_INWARD);
    if (notice.kind == NOTICE_PIECE) {
        shm->piece = (Text){(const char *)shm->memory.bytes + notice.offset, notice.size};
        return true;
    }
    if (notice.offset % sizeof(RunLength) || notice.size <= sizeof(RunLength))
        return FAIL(error, ERROR_BAD_MESSAGE,
                    "a run: expected more than 4 bytes, at an offset that is a multiple of 4");
    shm->run = notice;
    return true;
}

void shm_end_run(ShmTransport *shm, Notice next) {
    Notice run = shm->run;
    if (!run.kind || (next.kind == run.kind && next.offset == run.offset && next.size == run.size))
        return;
    shm->run = (Notice){0};
    shm->taken = 0;
    shared_give_receipt(&shm->memory);
}

// What the client has added to the open run becomes the present piece.
static void follow_run(ShmTransport *shm) {
    uint8_t *start = shm->memory.bytes + shm->run.offset;
    size_t length = atomic_load((RunLength *)start);
    length = MIN(length, shm->run.size - sizeof(RunLength));
    if (length <= shm->taken)
        return;
    const char *bytes = (const char *)start + sizeof(RunLength);
    shm->piece = (Text){bytes + shm->taken, length - shm->taken};
    shm->taken = length;
}

ScanResult shm_next(ShmTransport *shm, size_t max_message, Incoming *incoming, Error *error) {
    for (;;) {
        ScanResult result = receive_buffer_next(&shm->receive_buffer, max_message, incoming, error);
        if (result == SCAN_MORE && !shm->piece.size && shm->run.kind)
            follow_run(shm);
        if (result != SCAN_MORE || !shm->piece.size)
            return result;
        Text room = receive_buffer_room(&shm->receive_buffer);
        if (!room.size) {
            error_set_no_memory(error);
            return SCAN_REFUSED;
        }
        size_t size = MIN(room.size, shm->piece.size);
        memcpy((void *)room.data, shm->piece.data, size);
        receive_buffer_add(&shm->receive_buffer, size);
        shm->copied += size;
        shm->piece = (Text){shm->piece.data + size, shm->piece.size - size};
        if (!shm->piece.size && !shm->run.kind)
            shared_give_receipt(&shm->memory);
    }
}

// Sends a notice, or with no kind its size alone. False if the socket has no room for it now.
static bool send_now(intptr_t socket, Notice notice) {
    MsgpackWriter writer = {0};
    if (notice.kind)
        notice_write(&writer, notice);
    else
        write_int(&writer, (int64_t)notice.size);
    bool sent = !writer.failed && shared_send_now(socket, writer.bytes.items, writer.size);
    writer_finish(&writer);
    return sent;
}

void shm_lend(ShmTransport *shm, MsgpackWriter *output, intptr_t socket) {
    size_t size = output->size;
    if (size < LEAST_LENT || size > SHM_OUTWARD || output->failed)
        return;
    shm->lent = shm->lent && !shared_take_receipt(&shm->memory);
    if (shm->lent || !charge_up_to(shm, SHM_INWARD + size))
        return;
    // The client's copy out then runs beside this one.
    const bool in_parts = shm->takes_parts && socket >= 0 && size > 2 * PART &&
                          send_now(socket, (Notice){NOTICE_PARTS, SHM_INWARD, size});
    size_t done = 0;
    for (size_t i = 0; i <= 2 * output->attachments.count; i++)
        for (Text rest = writer_piece(output, i); rest.size;) {
            const size_t step = in_parts ? MIN(rest.size, PART - done % PART) : rest.size;
            memcpy(shm->memory.bytes + SHM_INWARD + done, rest.data, step);
            rest = (Text){rest.data + step, rest.size - step};
            done += step;
            if (in_parts && done % PART == 0 && done < size)
                send_now(socket, (Notice){.size = done}); // a later count makes up for a lost one
        }
    shm->lent = true;
    writer_reset(output);
    if (in_parts)
        write_int(output, (int64_t)size);
    else
        notice_write(output, (Notice){NOTICE_PIECE, SHM_INWARD, size});
}
