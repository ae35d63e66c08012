#include "server/viewport/viewport_snapshot.h"

#include "renderer/model/animation.h"
#include "server/scene/culled_snapshot.h"

Frame *viewport_snapshot(const Viewport *viewport, Scene *scene, const Camera *camera,
                         const double *only, size_t *active_areas) {
    Camera used = camera ? *camera : viewport_camera(viewport, scene);
    const Margins margins = viewport_margins(viewport, scene, &used);
    Frame *frame = scene_snapshot(
        scene, &used, plot_width(margins, viewport->width), plot_height(margins, viewport->height),
        viewport_scale(viewport),
        only ? (double[]){only[0] - margins.left, only[1] - margins.top} : NULL, active_areas);
    if (!frame)
        return NULL;
    frame->width = viewport->width;
    frame->height = viewport->height;
    frame->margins = margins;
    if (!viewport->hidden.count)
        return frame;
    size_t kept = 0;
    for (size_t i = 0; i < frame->objects.count; i++) {
        Object object = frame->objects.items[i];
        if (viewport_hides(viewport, *object.sprites->id))
            object_release(object);
        else
            frame->objects.items[kept++] = object;
    }
    frame->objects.count = kept;
    return frame;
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
