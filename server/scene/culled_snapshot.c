#include "server/scene/culled_snapshot.h"

#include "renderer/primitives/object_bounds.h"

// Endless motion is bounded this many seconds ahead. Bounds are renewed early, a few at a time, so
// that objects made together do not all run out in one frame.
#define HORIZON 4.0
enum { EARLY_RENEWALS = 512 };

// Whether its bounds may be greater at an earlier time.
static bool depends_on_past(const Sprites *sprites) {
    return sprites_drift(sprites) || sprites_expire(sprites) || !is_zero3(sprites->transform.drift);
}

static void place(Scene *scene, Node *node) {
    bool expires;
    Object object = node_object(node);
    const bool reversed = scene->clock_path.reversed;
    Bounds bounds = object_sweep(object, scene->time - (reversed ? HORIZON : 0),
                                 scene->time + HORIZON, &expires);
    const Style *style = &object.sprites->style;
    bool everywhere =
        style->space == SPACE_SCREEN || style_repeats(style) || object.sprites->links.periodic;
    octree_place(&scene->octree, &node->place, everywhere ? NULL : &bounds);
    node->stale = false;
    node->placed = scene->clock_path.length;
    list_remove(&node->upkeep);
    if (expires || (reversed && depends_on_past(object.sprites)))
        list_append(&scene->moving, &node->upkeep);
}

static void follow_clock(Scene *scene) {
    const double step = scene->time - scene->clock_path.time;
    scene->clock_path.time = scene->time;
    scene->clock_path.length += MIN(fabs(step), 2 * HORIZON); // so that it keeps its precision
    if (step >= 0 || scene->clock_path.reversed)
        return;
    scene->clock_path.reversed = true;
    LIST_EACH(link, &scene->nodes) {
        Node *node = CONTAINER(link, Node, order);
        if (depends_on_past(node->sprites))
            scene_mark_stale(scene, node);
    }
}

void scene_update_octree(Scene *scene) {
    follow_clock(scene);
    for (size_t early = 0; !list_empty(&scene->moving); early++) {
        Node *node = CONTAINER(scene->moving.next, Node, upkeep);
        if (scene->clock_path.length - node->placed <=
            (early < EARLY_RENEWALS ? HORIZON / 2 : HORIZON))
            break;
        place(scene, node);
    }
    while (!list_empty(&scene->stale))
        place(scene, CONTAINER(scene->stale.next, Node, upkeep));
}

static Node *found_node(const OctreeSearch *search, size_t index) {
    return CONTAINER(search->found.items[index], Node, place);
}

// Apart from the walk of the octree, so that the objects can be sent for in time.
static bool add_nodes(Frame *frame, const OctreeSearch *search, bool hidden_too) {
    enum { AHEAD = 8 };
    for (size_t i = 0; i < search->found.count; i++) {
        if (i + 2 * AHEAD < search->found.count) {
            const Sprites *coming = found_node(search, i + AHEAD)->sprites;
            __builtin_prefetch(&found_node(search, i + 2 * AHEAD)->sprites);
            prefetch_block((uintptr_t)coming, 0);
            __builtin_prefetch(&coming->stats);
            __builtin_prefetch(&coming->style.visible);
        }
        if ((hidden_too || found_node(search, i)->sprites->style.visible) &&
            !frame_add(frame, node_object(found_node(search, i))))
            return false;
    }
    return true;
}

static Frame *gather(Scene *scene, OctreeSearch search, bool hidden_too, size_t *active_areas) {
    scene_update_octree(scene);
    octree_search(&scene->octree, &search);
    if (active_areas)
        *active_areas = search.active;
    Frame *frame = search.failed ? NULL : frame_create();
    const bool whole = frame && add_nodes(frame, &search, hidden_too);
    DYN_ARRAY_FINISH(&search.found);
    if (!whole) {
        mem_release(frame);
        return NULL;
    }
    frame->time = scene->time;
    frame->setting = scene->settings.view_settings.setting;
    return frame;
}

typedef struct CullVolume {
    Frustum frustum;
    double scale;
    bool everything; // since what is out of view casts shadows into it
} CullVolume;

static bool in_view(void *context, const Bounds *bounds) {
    const CullVolume *volume = context;
    return volume->everything ||
           frustum_meets(&volume->frustum, &(Bounds){bounds->box, bounds->pixels * volume->scale});
}

Frame *scene_snapshot(Scene *scene, const Camera *camera, int width, int height, double scale,
                      const double *only, size_t *active_areas) {
    View view;
    view_init(&view, camera, width, height);
    // A stretched view has no one direction for the light to come from.
    const double shadows = camera->stretch ? 0 : scene->settings.view_settings.shadows;
    CullVolume volume = {{&view, 0, 0, width, height}, scale, !only && shadows > 0};
    if (only)
        volume.frustum = (Frustum){&view, only[0], only[1], only[0], only[1]};
    Frame *frame = gather(scene, (OctreeSearch){in_view, .context = &volume}, false, active_areas);
    if (frame) {
        frame->camera = *camera;
        frame->setting.shadows = shadows;
        frame->width = width;
        frame->height = height;
        frame->scale = scale;
    }
    return frame;
}

Frame *scene_gather(Scene *scene, bool (*meets)(void *context, const Bounds *bounds),
                    void *context) {
    return gather(scene, (OctreeSearch){meets, .context = context}, true, NULL);
}
