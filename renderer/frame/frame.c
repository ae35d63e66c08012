#include "renderer/frame/frame.h"

static void frame_finish(void *block) {
    enum { AHEAD = 16 };
    Frame *frame = block;
    for (size_t i = 0; i < frame->objects.count; i++) {
        if (i + AHEAD < frame->objects.count)
            prefetch_block((uintptr_t)frame->objects.items[i + AHEAD].sprites, 0);
        object_release(frame->objects.items[i]);
    }
    DYN_ARRAY_FINISH(&frame->objects);
}

Frame *frame_create(void) {
    Frame *frame = mem_object(sizeof *frame, frame_finish);
    if (frame)
        frame->scale = 1;
    return frame;
}

bool frame_add(Frame *frame, Object object) {
    return DYN_ARRAY_RESERVE(&frame->objects, frame->objects.count + 1) &&
           DYN_ARRAY_PUSH(&frame->objects, object_retain(object));
}

size_t frame_rows(const Frame *frame) {
    size_t rows = 0;
    for (size_t i = 0; i < frame->objects.count; i++)
        rows += frame->objects.items[i].sprites->count;
    return rows;
}
