#include "server/record/apply_message.h"

#include "protocol/framing.h"
#include "server/methods/dispatch.h"

static const Error *first_error(const Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        if (call->inner[i].error.code)
            return &call->inner[i].error;
    return &call->error;
}

bool replay_message(Replay *replay, Scene *scene, const uint8_t *bytes, size_t size, Error *error) {
    Scan scan = {0};
    Message message = {0};
    Call *call = &message.call;
    if (scan_feed(&scan, bytes, size, size, error) != SCAN_DONE ||
        !message_decode(&message, bytes, size, (size_t)scan.values) ||
        !method_changes_scene(call->method)) {
        message_finish(&message);
        return FAIL(error, ERROR_BAD_MESSAGE, "a record holds no call that changes the scene");
    }
    batch_prepare(call, &message.arena, (RawMessage){{(const char *)bytes, size}, bytes},
                  (size_t)scan.values);
    change_prepare(call, &message.arena, bytes, size);
    multipart_join(&replay->multipart, call, &message.arena, NULL);
    batch_join(&replay->batch, &replay->multipart, call, &message.arena);
    change_apply(scene, call, NULL);
    *error = *first_error(call);
    message_finish(&message);
    return !error->code;
}

void replay_finish(Replay *replay) {
    multipart_finish(&replay->multipart);
    batch_finish(&replay->batch);
}
