// Any message must decode and prepare, images included, or give an error that is safe to show.
#include "../unit/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Scan scan = {0};
    Message message = {0};
    mem_set_limit(8 << 20);
    if (scan_feed(&scan, data, size, size, &message.call.error) == SCAN_DONE &&
        message_decode(&message, data, (size_t)scan.size, (size_t)scan.values))
        change_prepare(&message.call, &message.arena, NULL, size);
    Text text = text_of(message.call.error.message);
    CHECK(text_valid_size(text) == text.size && !strpbrk(text.data, "\n\r\x1b"));
    CHECK((text.size > 0) == (message.call.error.code != ERROR_NONE));
    message_finish(&message);
    CHECK(mem_used() == 0);
    return 0;
}
