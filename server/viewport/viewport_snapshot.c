// The immutable frame that a viewport sees of a scene.
#include "server/viewport/viewport.h"

#include "renderer/model/animation.h"
#include "server/scene/culled_snapshot.h"

// The octree knows an object's own bounds, so one that a look changes is taken wherever it is.
static bool apply_look(Frame *frame, const Look *look, Scene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < frame->objects.count; i++) {
        Object object = frame->objects.items[i];
        if (look_find(look, *object.sprites->id))
            object_release(object);
        else
            frame->objects.items[kept++] = object;
    }
    frame->objects.count = kept;
    for (size_t i = 0; i < look->entries.count; i++) {
        LookEntry *entry = look->entries.items[i];
        Node *node = scene_find(scene, *entry->changes.id);
        if (!node || entry->changes.hidden || !node->sprites->style.visible)
            look_entry_forget(entry);
        else if (!frame_add(frame, look_object(look, node_object(node))))
            return false;
    }
    return true;
}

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
    look_apply_setting(viewport->look, &frame->setting);
    if (!viewport->look || apply_look(frame, viewport->look, scene))
        return frame;
    mem_release(frame);
    return NULL;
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
