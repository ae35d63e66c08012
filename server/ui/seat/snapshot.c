#include "server/ui/seat/snapshot.h"

#include "server/live/camera.h"
#include "server/scene/snapshot.h"

Frame *seat_snapshot(const Seat *seat, const Camera *camera, int width, int height, double scale,
                     const double *only, size_t *active_areas) {
    Frame *frame = scene_snapshot(&seat->registry->live->scene, camera, width, height, scale, only,
                                  active_areas);
    if (!frame || !seat->viewer.hidden.count)
        return frame;
    size_t kept = 0;
    for (size_t i = 0; i < frame->objects.count; i++) {
        Object object = frame->objects.items[i];
        if (viewer_hides(&seat->viewer, *object.sprites->id))
            object_release(object);
        else
            frame->objects.items[kept++] = object;
    }
    frame->objects.count = kept;
    return frame;
}

Frame *seat_present(const Seat *seat, const Input *input, const double *only) {
    Camera camera = live_camera(seat->registry->live, input->width, input->height);
    return seat_snapshot(seat, &camera, input->width, input->height, 1, only, NULL);
}

// An object whose sprites have all expired is still, whatever its style says.
static bool object_is_animated(Object object, double time) {
    AnimatedObject now;
    animated_init(&now, object, time);
    if (!is_animating(&now))
        return false;
    for (size_t block = 0; block < blocks_for(now.sprites->count); block++) {
        Box box = block_box(&now, block, now.time);
        if (!box_empty(&box))
            return true;
    }
    return false;
}

bool frame_is_animated(const Scene *scene, const Frame *frame) {
    // What moves out of view may come into it, and a clock that runs backwards may undo anything.
    if (!list_empty(&scene->moving) || scene->settings.clock.rate < 0)
        return true;
    for (size_t i = 0; i < frame->objects.count; i++)
        if (object_is_animated(frame->objects.items[i], frame->time))
            return true;
    return false;
}
