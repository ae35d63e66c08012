#include "renderer/effects/shadows/shadow_maps.h"

#include "renderer/primitives/object_bounds.h"

// In pixels at the camera's target, and in half diagonals of the picture there.
#define TEXEL_PIXELS 1.5
#define FIRST_REACH 1.25
// In texels. A map's sides are rounded up, so that a moving scene seldom resizes it.
enum { MOST_REACH = 1024, MARGIN = 2 * SHADOW_WINDOW, SIDE_STEP = 32 };

// Light space has the light's axes and the world's unit. All maps' texels lie on grids through its
// origin, the camera's target. So with a light in the world, no texel moves as the camera turns
// about that or as the scene changes: only the part of a grid that is drawn does.
typedef struct Fit {
    const Frame *frame;
    const View *view;
    double origin[3], axes[3][3];
    double texel, reach; // of the first map; its reach is in texels
    Box needed;          // holds the receivers in view
    Box settled;         // what the last map answers for alone
    double deepest;      // the greatest depth of what is sized in pixels, from the view's origin
} Fit;

bool part_has_shadows(const AnimatedObject *now, Part part) {
    const Sprites *sprites = now->sprites;
    const int shape = sprites->style.shape;
    if (sprites->style.space == SPACE_SCREEN || part == PART_TRAIL ||
        animated_blend(now) != BLEND_OPAQUE)
        return false;
    if (part != PART_ROWS)
        return part != PART_LINKS || sprites->links.shape == SHAPE_ROD;
    if (!animated_shows_shape(now))
        return false;
    // Any other sphere is a picture that turns to each view, and so would shade itself.
    if (shape == SHAPE_SPHERE)
        return animated_is_ball(now);
    return shape >= SHAPE_ROD;
}

// A world box, in other axes about an origin.
static Box box_in_axes(const Box *box, const double origin[3], const double axes[3][3]) {
    if (box_empty(box))
        return BOX_EMPTY;
    double center[3], half[3];
    Box turned;
    box_split(box, center, half);
    add3(center, origin, -1, center);
    for (int i = 0; i < 3; i++) {
        turned.min[i] = dot3(center, axes[i]) - box_extent(half, axes[i]);
        turned.max[i] = dot3(center, axes[i]) + box_extent(half, axes[i]);
    }
    return turned;
}

// These two look only across the light.
static bool box_holds(const Box *outer, const Box *inner) {
    return outer->min[0] <= inner->min[0] && inner->max[0] <= outer->max[0] &&
           outer->min[1] <= inner->min[1] && inner->max[1] <= outer->max[1];
}

static bool box_crop(Box *box, const Box *to) {
    for (int i = 0; i < 2; i++) {
        box->min[i] = fmax(box->min[i], to->min[i]);
        box->max[i] = fmin(box->max[i], to->max[i]);
    }
    return box->min[0] <= box->max[0] && box->min[1] <= box->max[1];
}

// The length in the world of a final pixel, at a depth from the view's origin.
static double pixel_length(const Fit *fit, double depth) {
    const View *view = fit->view;
    const double supersample = 2 * view->center[0] / fit->frame->width;
    return (view->orthographic ? view->unit : depth) * supersample / view->focal;
}

// About an object's parts that have shadows.
static Box caster_box(Fit *fit, Object object) {
    const Frame *frame = fit->frame;
    AnimatedObject now;
    animated_init(&now, object, frame->time);
    Bounds all = {BOX_EMPTY, 0};
    for (Part part = 0; part < PART_COUNT; part++) {
        const Kind *kind = kind_for(&now, part, false);
        if (!kind || !part_has_shadows(&now, part))
            continue;
        Box places;
        Bounds bounds = part_bounds(&now, kind, part, 0, blocks_for(now.sprites->count), &places);
        box_join(&all.box, &bounds.box);
        all.pixels = fmax(all.pixels, bounds.pixels);
    }
    if (box_empty(&all.box))
        return all.box;
    bounds_repeat(&all, &now.sprites->style, &frame->setting);
    const double depth = fmax(box_in_axes(&all.box, fit->view->origin, fit->view->axes).max[2], 0);
    if (all.pixels > 0) {
        fit->deepest = fmax(fit->deepest, depth);
        box_pad(&all.box, all.pixels * frame->scale * pixel_length(fit, depth));
    }
    return all.box;
}

static void choose_axes(Fit *fit) {
    const double *fixed = fit->frame->setting.light;
    double *forward = fit->axes[2], up[3] = {0};
    if (is_zero3(fixed)) {
        for (int i = 0; i < 3; i++)
            add3(forward, fit->view->axes[i], -PLAIN_LIGHT.toward[i], forward);
        scale3(fit->view->axes[1], -1, up);
    } else {
        scale3(fixed, -1, forward);
        up[fabs(fixed[2]) < 0.9 ? 2 : 1] = 1;
    }
    normalize3(forward);
    cross3(forward, up, fit->axes[0]);
    normalize3(fit->axes[0]);
    cross3(forward, fit->axes[0], fit->axes[1]);
}

// `seen` holds the casters, in the view's axes. A target far from all of them only gives the
// camera's direction, so a place nearer to them stands in for it.
static void choose_grid(Fit *fit, const Box *seen) {
    const Frame *frame = fit->frame;
    const Camera camera = camera_without_rect(&frame->camera, frame->width, frame->height);
    const double pixels = FIRST_REACH * hypot(frame->width, frame->height) / 2;
    double way[3];
    add3(camera.target, fit->view->origin, -1, way);
    const double own = dot3(way, fit->view->axes[2]);
    const double slack = fmin(pixels * pixel_length(fit, own), seen->max[2] - seen->min[2]);
    const double depth = CLAMP(own, seen->min[2] - slack, seen->max[2] + slack);
    add3(camera.target, fit->view->axes[2], depth - own, fit->origin);
    fit->reach = fmin(pixels / (TEXEL_PIXELS * frame->scale), MOST_REACH);
    fit->texel = pixel_length(fit, depth) * pixels / fit->reach;
}

// Where a pixel's ray is at a depth from the view's origin, in light space.
static void ray_point(const Fit *fit, double x, double y, double depth, double point[3]) {
    double world[3];
    view_to_world(fit->view, x, y, depth / fit->view->unit, world);
    add3(world, fit->origin, -1, world);
    for (int i = 0; i < 3; i++)
        point[i] = dot3(world, fit->axes[i]);
}

static Box frustum_box(const Fit *fit, double nearest, double farthest) {
    const double *center = fit->view->center;
    Box box = BOX_EMPTY;
    for (int i = 0; i < 8; i++) {
        double corner[3];
        ray_point(fit, i & 1 ? 2 * center[0] : 0, i & 2 ? 2 * center[1] : 0,
                  i & 4 ? farthest : nearest, corner);
        box_include(&box, corner, 0);
    }
    return box;
}

// The depth at which the middle of the picture enters a box.
static double entry_depth(const View *view, const Box *box, double nearest) {
    const double *way = view->axes[2];
    for (int i = 0; i < 3; i++)
        if (fabs(way[i]) > 1e-9)
            nearest =
                fmax(nearest, ((way[i] > 0 ? box->min : box->max)[i] - view->origin[i]) / way[i]);
    return nearest;
}

// A size in pixels is `frame.scale` texels for each, times pixel_scale().
static void match_pixel_sizes(Cascade *cascade, const Fit *fit, double texel) {
    const View *main = fit->view;
    View *view = &cascade->view;
    cascade->frame.scale *= pixel_length(fit, fit->deepest) / texel;
    if (main->orthographic || fit->deepest == 0)
        return;
    double way[3];
    add3(view->origin, main->origin, -1, way);
    for (int i = 0; i < 3; i++)
        view->pixel_scale[i] =
            (float)(dot3(view->axes[i], main->axes[2]) * view->unit / fit->deepest);
    view->pixel_scale[3] = (float)(dot3(way, main->axes[2]) / fit->deepest - 1);
}

static ShadowMap map_of(const Cascade *cascade, const View *main) {
    const View *view = &cascade->view;
    ShadowMap map = {.per_unit = (float)view->focal,
                     .last_x = (float)(cascade->frame.width - SHADOW_WINDOW - 2),
                     .last_y = (float)(cascade->frame.height - SHADOW_WINDOW)};
    double start[3];
    view_from_world(view, main->origin, start);
    for (int i = 0; i < 3; i++) {
        map.across[i] = (float)dot3(view->axes[0], main->axes[i]);
        map.down[i] = (float)dot3(view->axes[1], main->axes[i]);
        map.away[i] = (float)dot3(view->axes[2], main->axes[i]);
        map.offset[i] =
            (float)(start[i] * view->focal + (i < 2 ? view->center[i] - SAMPLE_OFFSET : 0));
    }
    return map;
}

// Adds the part that is needed of the map about `middle`, whose texels are `factor` times the
// first's. `boxes` holds each object in light space.
static bool add_cascade(Cascades *cascades, Fit *fit, const Box *boxes, const double middle[3],
                        double factor) {
    const double texel = fit->texel * factor, inner = fit->reach * (1 - SHADOW_FADE) - MARGIN;
    Box drawn = BOX_EMPTY;
    box_include(&drawn, middle, fit->reach * texel);
    if (box_holds(&fit->settled, &fit->needed) || !box_crop(&drawn, &fit->needed))
        return true;
    box_pad(&drawn, MARGIN * texel);

    Cascade *cascade = &cascades->cascades[cascades->count];
    Frame *frame = &cascade->frame;
    View *view = &cascade->view;
    *frame = (Frame){
        .time = fit->frame->time, .scale = fit->frame->scale, .setting = fit->frame->setting};
    *view = (View){.unit = fit->view->unit,
                   .focal = fit->view->unit / texel,
                   .stretch = 1,
                   .orthographic = true};
    memcpy(view->axes, fit->axes, sizeof view->axes);
    add3(fit->origin, fit->axes[2], middle[2], view->origin);
    double first[2];
    for (int i = 0; i < 2; i++) {
        first[i] = floor(drawn.min[i] / texel);
        view->center[i] = ceil((drawn.max[i] / texel - first[i]) / SIDE_STEP) * SIDE_STEP / 2;
        add3(view->origin, fit->axes[i], (first[i] + view->center[i]) * texel, view->origin);
    }
    if (!(fmax(view->center[0], view->center[1]) <= 2 * MOST_REACH && view->focal < DEPTH_FAR))
        return true; // the camera is beyond what doubles can place
    frame->width = (int)(2 * view->center[0]);
    frame->height = (int)(2 * view->center[1]);
    match_pixel_sizes(cascade, fit, texel);

    // What a finer map has all of casts no shadow outside it.
    for (size_t i = 0; i < fit->frame->objects.count; i++) {
        Box box = boxes[i];
        if (!box_empty(&box) && box_crop(&box, &drawn) && !box_holds(&fit->settled, &boxes[i]) &&
            !DYN_ARRAY_PUSH(&frame->objects, fit->frame->objects.items[i]))
            return false;
    }
    fit->settled = BOX_EMPTY;
    box_include(&fit->settled, middle, fmax(inner, 0) * texel);
    ShadowMap *map = &cascades->maps[cascades->count++];
    *map = map_of(cascade, fit->view);
    map->reach = (float)fit->reach;
    map->middle_x = (float)(middle[0] / texel - first[0]);
    map->middle_y = (float)(middle[1] / texel - first[1]);
    return true;
}

static bool add_cascades(Cascades *cascades, const View *view, const Frame *frame, Box *boxes) {
    Fit fit = {.frame = frame, .view = view, .needed = BOX_EMPTY, .settled = BOX_EMPTY};
    Box all = BOX_EMPTY;
    for (size_t i = 0; i < frame->objects.count; i++) {
        boxes[i] = caster_box(&fit, frame->objects.items[i]);
        box_join(&all, &boxes[i]);
    }
    const Box seen = box_in_axes(&all, view->origin, view->axes);
    const double nearest = view->orthographic ? seen.min[2] : fmax(seen.min[2], 0);
    if (!(nearest <= seen.max[2]))
        return true;
    choose_axes(&fit);
    choose_grid(&fit, &seen);
    for (size_t i = 0; i < frame->objects.count; i++) {
        boxes[i] = box_in_axes(&boxes[i], fit.origin, fit.axes);
        box_join(&fit.needed, &boxes[i]);
    }
    const Box frustum = frustum_box(&fit, nearest, seen.max[2]);
    if (!box_crop(&fit.needed, &frustum))
        return true;

    // A narrow view of a deep scene may show its near side, far from the target.
    const double target[3] = {0};
    double entry[3];
    ray_point(&fit, view->center[0], view->center[1], entry_depth(view, &all, nearest), entry);
    const bool deep = length3(entry) > 3 * fit.reach * fit.texel;
    return add_cascade(cascades, &fit, boxes, target, 1) &&
           add_cascade(cascades, &fit, boxes, deep ? entry : target, deep ? 2 : 4) &&
           add_cascade(cascades, &fit, boxes, target, 16);
}

bool cascades_fit(Cascades *cascades, Plan *plan, const Frame *frame) {
    bool received = false;
    for (size_t i = 0; frame->setting.shadows > 0 && i < plan->spans.count; i++) {
        Item *item = &plan->items.items[plan->spans.items[i].item - plan->items.items];
        if (item->light.stage == LIGHT_AT_ONCE && part_has_shadows(&item->now, item->part)) {
            item->light.stage = LIGHT_DEFERRED;
            item->light.plain = false;
            received = true;
        }
    }
    if (!received)
        return true;
    Box *boxes = mem_alloc(frame->objects.count * sizeof *boxes);
    const bool ok = boxes && add_cascades(cascades, &plan->world, frame, boxes);
    mem_release(boxes);
    return ok;
}

void cascades_finish(Cascades *cascades) {
    for (size_t i = 0; i < COUNT_OF(cascades->cascades); i++)
        DYN_ARRAY_FINISH(&cascades->cascades[i].frame.objects);
    cascades->count = 0;
}
