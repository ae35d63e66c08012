// Any bytes, cut anywhere and with little memory, must give the same messages as the scan of the
// whole stream does.
#include "../unit/check.h"

#include "server/net/inbox.h"

enum { MAX_MESSAGE = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Inbox inbox = {0};
    Incoming incoming;
    size_t fed = 0, start = 0;
    ScanResult result = SCAN_MORE;
    mem_fail_after(size % 4 ? -1 : (long)(size / 4 % 4));
    while (result != SCAN_REFUSED && fed < size) {
        Text room = inbox_room(&inbox);
        size_t count = MIN(MIN(room.size, size - fed), (size_t)1 << data[fed] % 14);
        CHECK(count);
        memcpy((char *)room.data, data + fed, count);
        inbox_add(&inbox, count);
        fed += count;
        while ((result = inbox_next(&inbox, MAX_MESSAGE, &incoming, &(Error){0})) == SCAN_DONE) {
            Scan whole = {0};
            CHECK(scan_feed(&whole, data + start, size - start, MAX_MESSAGE, &(Error){0}) ==
                  SCAN_DONE);
            CHECK(incoming.cut || (incoming.size == whole.size &&
                                   !memcmp(incoming.data, data + start, incoming.size)));
            message_is_remove(incoming.data, incoming.size);
            start += (size_t)whole.size;
            inbox_consume(&inbox);
        }
    }
    CHECK(scan_feed(&(Scan){0}, data + start, size - start, MAX_MESSAGE, &(Error){0}) == result);
    inbox_finish(&inbox);
    mem_fail_after(-1);
    CHECK(mem_used() == 0);
    return 0;
}
