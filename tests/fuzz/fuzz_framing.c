// Any bytes, cut anywhere and with little memory, must give the same messages as the scan of the
// whole stream does: from a socket, and from shared memory that is spoilt after each piece.
#include "../unit/check.h"

#include "server/net/shm_transport.h"

enum { MAX_MESSAGE = 1 << 20 };

static uint8_t shared[SHM_INWARD];

// Returns how many bytes it took.
static size_t feed(ShmTransport *pieces, bool directly, const uint8_t *data, size_t count) {
    if (directly) {
        Text room = receive_buffer_room(&pieces->receive_buffer);
        count = MIN(count, room.size);
        CHECK(count);
        memcpy((char *)room.data, data, count);
        receive_buffer_add(&pieces->receive_buffer, count);
    } else {
        memset(shared + SHM_INWARD - (1 << 13), 0xc1, 1 << 13);
        memcpy(shared + SHM_INWARD - count, data, count);
        CHECK(shm_begin(pieces, (Notice){NOTICE_PIECE, SHM_INWARD - count, count}, &(Error){0}));
    }
    return count;
}

static void check_notice(const Incoming *incoming) {
    ShmTransport pieces = {.memory.bytes = shared};
    Notice notice = notice_read(incoming);
    if (notice.kind && shm_begin(&pieces, notice, &(Error){0}))
        CHECK(notice.offset < SHM_INWARD && pieces.piece.size <= SHM_INWARD - notice.offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ShmTransport pieces = {.memory = {shared, SHM_INWARD, -1}};
    Incoming incoming;
    size_t fed = 0, start = 0;
    ScanResult result = SCAN_MORE;
    mem_fail_after(size % 4 ? -1 : (long)(size / 4 % 4));
    while (result != SCAN_REFUSED && fed < size) {
        fed += feed(&pieces, size % 3, data + fed, MIN(size - fed, (size_t)1 << data[fed] % 14));
        while ((result = shm_next(&pieces, MAX_MESSAGE, &incoming, &(Error){0})) == SCAN_DONE) {
            Scan whole = {0};
            CHECK(scan_feed(&whole, data + start, size - start, MAX_MESSAGE, &(Error){0}) ==
                  SCAN_DONE);
            CHECK(incoming.cut || (incoming.size == whole.size &&
                                   !memcmp(incoming.data, data + start, incoming.size)));
            message_is_remove(incoming.data, incoming.size);
            check_notice(&incoming);
            start += (size_t)whole.size;
            receive_buffer_consume(&pieces.receive_buffer);
        }
    }
    CHECK(scan_feed(&(Scan){0}, data + start, size - start, MAX_MESSAGE, &(Error){0}) == result);
    receive_buffer_finish(&pieces.receive_buffer);
    mem_fail_after(-1);
    CHECK(mem_used() == 0);
    return 0;
}
