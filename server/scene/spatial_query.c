#include "server/scene/spatial_query.h"

#include "renderer/model/row_walk.h"
#include "renderer/primitives/object_bounds.h"
#include "server/scene/colliders.h"

static double box_distance(const Box *box, const double point[3]) {
    double gap[3];
    for (int i = 0; i < 3; i++)
        gap[i] = fmax(0, fmax(box->min[i] - point[i], point[i] - box->max[i]));
    return length3(gap);
}

static Frustum frustum_of(const Region *region, Space space) {
    const double *rect = region->rect;
    return (Frustum){&region->views[space], rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3]};
}

// `distance` is where the ray enters the sphere.
static bool ray_touches(const Region *region, const double center[3], double radius,
                        double *distance) {
    double offset[3];
    add3(center, region->point, -1, offset);
    double along = dot3(offset, region->direction), direct = length3(offset);
    add3(offset, region->direction, -along, offset);
    double miss = length3(offset);
    radius += direct * 1e-15; // so that rounding cannot make a ray miss a point
    *distance = miss <= radius ? fmax(0, along - sqrt((radius - miss) * (radius + miss))) : 0;
    return (along > 0 ? miss : direct) <= radius;
}

static bool edge_is_within(const double from[2], const double to[2], double x, double y,
                           double reach) {
    if (fmin(from[1], to[1]) > y + reach || fmax(from[1], to[1]) < y - reach)
        return false;
    const double across = to[0] - from[0], down = to[1] - from[1];
    const double along =
        ((x - from[0]) * across + (y - from[1]) * down) / (across * across + down * down);
    const double share = along > 0 ? MIN(along, 1) : 0;
    return hypot(from[0] + share * across - x, from[1] + share * down - y) <= reach;
}

// By the non-zero rule, so that a lasso which crosses itself has no holes. A sphere is taken to
// look round, and one about the eye touches everything.
static bool polygon_touches(const Region *region, const View *view, const double center[3],
                            double radius) {
    double pixel[2];
    const double zoom = view_project(view, center, pixel), reach = radius * zoom;
    if (!(zoom > 0))
        return radius > 0;
    int winding = 0;
    for (size_t i = 0; i < region->corners; i++) {
        const double *from = region->polygon[i ? i - 1 : region->corners - 1],
                     *to = region->polygon[i];
        if (reach > 0 && edge_is_within(from, to, pixel[0], pixel[1], reach))
            return true;
        if ((from[1] <= pixel[1]) != (to[1] <= pixel[1]) &&
            from[0] + (pixel[1] - from[1]) / (to[1] - from[1]) * (to[0] - from[0]) > pixel[0])
            winding += to[1] > from[1] ? 1 : -1;
    }
    return winding;
}

// A polygon counts as its rect.
static bool touches_bounds(const Region *region, Space space, const double center[3], double radius,
                           double *distance) {
    double apart[3];
    Frustum frustum = frustum_of(region, space);
    switch (region->kind) {
    case REGION_SPHERE:
        add3(center, region->point, -1, apart);
        return length3(apart) <= radius + region->radius;
    case REGION_BOX:
        return box_distance(&region->box, center) <= radius;
    case REGION_RAY:
        return ray_touches(region, center, radius, distance);
    default:
        return region->rect[2] >= 0 && region->rect[3] >= 0 &&
               frustum_meets_sphere(&frustum, center, radius);
    }
}

static bool touches(const Region *region, Space space, const double center[3], double radius,
                    double *distance) {
    return touches_bounds(region, space, center, radius, distance) &&
           (!region->polygon || polygon_touches(region, &region->views[space], center, radius));
}

void region_set_polygon(Region *region, const double (*polygon)[2], size_t corners) {
    region->kind = REGION_RECT;
    region->polygon = polygon;
    region->corners = corners;
    for (int axis = 0; axis < 2; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < corners; i++) {
            low = fmin(low, polygon[i][axis]);
            high = fmax(high, polygon[i][axis]);
        }
        region->rect[axis] = low;
        region->rect[axis + 2] = high - low;
    }
}

void region_crop(Region *region, int width, int height, Margins margins) {
    const int edges[] = {margins.left, margins.top, width - margins.right, height - margins.bottom};
    for (int i = 0; i < 2 && margins_exist(margins); i++) {
        const double end = fmin(region->rect[i] + region->rect[i + 2], edges[i + 2]);
        region->rect[i] = fmax(region->rect[i], edges[i]);
        region->rect[i + 2] = end - region->rect[i];
    }
}

bool region_meets(void *context, const Bounds *bounds) {
    const Region *region = context;
    double center[3], half[3], distance;
    if (box_empty(&bounds->box))
        return false;
    box_split(&bounds->box, center, half);
    if (region->kind == REGION_SPHERE)
        return box_distance(&bounds->box, region->point) <= region->radius * (1 + 1e-12);
    if (region->kind == REGION_RECT && region->views[SPACE_WORLD].stretch != 1) {
        const Frustum frustum = frustum_of(region, SPACE_WORLD);
        return frustum_meets(&frustum, &(Bounds){bounds->box, 0});
    }
    double radius = (length3(half) + length3(center) * 1e-15) * (1 + 1e-9);
    return !isfinite(radius) || touches_bounds(region, SPACE_WORLD, center, radius, &distance);
}

static bool comes_after(const QueryHit *a, const QueryHit *b) {
    if (a->distance != b->distance)
        return a->distance > b->distance;
    if (a->sprites != b->sprites)
        return a->sprites->serial > b->sprites->serial;
    return a->index > b->index;
}

// A ray's hits are kept as a heap with the farthest on top, so that only the nearest take memory.
// This puts a hit in place of the top.
static void replace_top(QueryHit *heap, size_t count, QueryHit found) {
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_after(&heap[child + 1], &heap[child]);
        if (!comes_after(&heap[child], &found))
            break;
        heap[at] = heap[child];
    }
    heap[at] = found;
}

static bool add_ray_hit(QueryResult *query_result, size_t enough, QueryHit found) {
    size_t at = query_result->hits.count;
    if (at == enough) {
        if (comes_after(query_result->hits.items, &found))
            replace_top(query_result->hits.items, at, found);
        return true;
    }
    if (!DYN_ARRAY_PUSH(&query_result->hits, found))
        return false;
    QueryHit *heap = query_result->hits.items;
    for (; at && comes_after(&found, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = found;
    return true;
}

static void sort_ray_hits(QueryResult *query_result, const atomic_bool *cancelled) {
    QueryHit *heap = query_result->hits.items;
    for (size_t count = query_result->hits.count; count > 1 && !is_cancelled(cancelled); count--) {
        QueryHit last = heap[count - 1];
        heap[count - 1] = heap[0];
        replace_top(heap, count - 1, last);
    }
}

typedef struct Search {
    const Region *region;
    const RenderSettings *setting;
    size_t enough;
    QueryResult *query_result;
} Search;

// The hit spheres of some of an object's rows.
typedef struct HitSpheres {
    const Search *search;
    const AnimatedObject *now;
    double reach; // in the world, from their positions
} HitSpheres;

static HitSpheres spheres_of(const Search *search, const AnimatedObject *now, size_t first_block,
                             size_t end_block) {
    double reach = 0, size[3];
    for (size_t block = first_block; !now->size_px && block < end_block; block++) {
        const double quad = block_reach(now, block);
        block_size(now, block, size);
        reach = fmax(reach, quad + fmax(quad * (HIT_SPHERE_REACH - 1), size[2] / 2));
    }
    return (HitSpheres){search, now, reach * fabs(now->scale)};
}

// Takes HitSpheres, and their positions in object space.
static bool box_may_touch(const void *context, const Box *places) {
    const HitSpheres *spheres = context;
    const Region *region = spheres->search->region;
    const Style *style = &spheres->now->sprites->style;
    Bounds bounds = {animated_box_to_world(spheres->now, places), 0};
    box_pad(&bounds.box, spheres->reach);
    if (region->pickable_only)
        bounds_repeat(&bounds, style, spheres->search->setting);
    return style->space == SPACE_SCREEN || region_meets((void *)region, &bounds);
}

static bool block_may_touch(const Search *search, const AnimatedObject *now, size_t block) {
    const HitSpheres spheres = spheres_of(search, now, block, block + 1);
    const Box places = block_box(now, block, now->time);
    return box_may_touch(&spheres, &places);
}

static bool is_over(const Search *search) {
    bool full =
        search->region->kind != REGION_RAY && search->query_result->hits.count >= search->enough;
    return full || is_cancelled(search->region->cancelled);
}

// A density's rows have no colour or opacity, and count even with no size.
static void drop_undrawn(const AnimatedObject *now, size_t row, size_t count, Collider *colliders) {
    const Sprites *sprites = now->sprites;
    const Blend blend = animated_blend(now);
    if (blend == BLEND_DENSITY)
        return;
    uint32_t colors[RUN_ROWS];
    double sizes[RUN_ROWS][2], opacities[RUN_ROWS];
    animated_row_colors(now, row, count, colors);
    animated_sizes(now, row, count, sizes);
    animated_opacities(now, row, count, opacities);
    // A link or a triangle is picked as its row.
    bool linked = sprites_link_count(sprites) || elements_count(&sprites->faces.elements);
    bool cut = blend == BLEND_OPAQUE && sprites->style.pick == PICKING_PIXELS;
    double tint = (animated_tint(now) >> 24) / 255.0;
    for (size_t i = 0; i < count; i++) {
        double alpha = (colors[i] >> 24) / 255.0 * tint;
        alpha *= sprites->widths[COLUMN_OPACITY] ? opacities[i] : 1;
        colliders[i].live &=
            (cut ? alpha >= 0.5 : alpha > 0) && (linked || (sizes[i][0] > 0 && sizes[i][1] > 0));
    }
}

static bool is_clipped(const RenderSettings *setting, const AnimatedObject *now,
                       const double position[3], const double shift[3]) {
    double world[3];
    animated_to_world(now, position, world);
    add3(world, shift, 1, world);
    for (int i = 0; now->sprites->style.space == SPACE_WORLD && i < setting->plane_count; i++)
        if (dot3(setting->planes[i], world) > setting->planes[i][3])
            return true;
    return false;
}

// Leaves `live` only the rows that are shown, and of which some periodic image touches the region.
static void keep_pickable(const Search *search, const AnimatedObject *now, size_t row, size_t count,
                          Collider *colliders) {
    const Style *style = &now->sprites->style;
    uint8_t passes[RUN_ROWS];
    bool found[RUN_ROWS] = {0};
    double positions[RUN_ROWS][3], shift[3], center[3], distance;
    drop_undrawn(now, row, count, colliders);
    filter_rows(now, row, count, passes);
    animated_positions(now, row, count, positions, NULL);
    for (size_t image = 0; image < image_count(style, search->setting); image++) {
        image_shift(style, search->setting, image, shift);
        for (size_t i = 0; i < count; i++) {
            add3(colliders[i].center, shift, 1, center);
            found[i] = found[i] || (colliders[i].live && passes[i] &&
                                    touches(search->region, style->space, center,
                                            colliders[i].radius, &distance) &&
                                    !is_clipped(search->setting, now, positions[i], shift));
        }
    }
    for (size_t i = 0; i < count; i++)
        colliders[i].live = found[i];
}

static bool search_run(const Search *search, const AnimatedObject *now, size_t row, size_t count,
                       const double right[3], const double up[3]) {
    const Region *region = search->region;
    Collider colliders[RUN_ROWS];
    animated_colliders(now, right, up, 0, row, count, colliders);
    if (region->pickable_only)
        keep_pickable(search, now, row, count, colliders);
    for (size_t i = 0; i < count; i++) {
        QueryHit found = {now->sprites, row + i, 0};
        if (!colliders[i].live || (!region->pickable_only &&
                                   !touches(region, now->sprites->style.space, colliders[i].center,
                                            colliders[i].radius, &found.distance)))
            continue;
        if (region->kind == REGION_RAY ? !add_ray_hit(search->query_result, search->enough, found)
                                       : !DYN_ARRAY_PUSH(&search->query_result->hits, found))
            return false;
    }
    return true;
}

static bool search_object(const Search *search, Object object, double time) {
    const Region *region = search->region;
    const Sprites *sprites = object.sprites;
    if ((sprites->style.space == SPACE_SCREEN && region->kind != REGION_RECT) ||
        (region->pickable_only && (!sprites->style.visible || sprites->style.pick == PICKING_NONE)))
        return true;
    AnimatedObject now;
    double right[3], up[3];
    animated_place(&now, object, time, region->views);
    const View *view = &region->views[sprites->style.space];
    view_quad_axes(view, &now, right, up);
    if (region->kind == REGION_RECT) { // anchors shift the spheres as they are seen
        right[1] /= view->stretch;
        up[1] /= view->stretch;
    }
    const HitSpheres spheres = spheres_of(search, &now, 0, blocks_for(sprites->count));
    RowWalk walk = row_walk(sprites);
    row_walk_narrow(&walk, sprites, box_may_touch, &spheres);
    bool ok = true;
    while (ok && !is_over(search) && row_walk_next(&walk)) {
        if (walk.enters_block && !block_may_touch(search, &now, walk.row / BLOCK_ROWS))
            row_walk_leave_block(&walk);
        else
            ok = search_run(search, &now, walk.row, walk.count, right, up);
    }
    row_walk_finish(&walk);
    return ok;
}

static int compare_ages(const void *left, const void *right) {
    const Object *a = left, *b = right;
    return (a->sprites->serial > b->sprites->serial) - (a->sprites->serial < b->sprites->serial);
}

bool frame_query(const Frame *frame, const Region *region, size_t limit,
                 QueryResult *query_result) {
    Search search = {region, &frame->setting, limit + 1, query_result};
    size_t count = frame->objects.count;
    Object *objects = mem_copy(frame->objects.items, count * sizeof *objects);
    bool ok = objects && dyn_array_sort(objects, count, sizeof *objects, compare_ages);
    for (size_t i = 0; ok && i < count && !is_over(&search); i++)
        if (objects[i].sprites->id) // a picture's guides have none
            ok = search_object(&search, objects[i], frame->time);
    mem_release(objects);
    if (ok && region->kind == REGION_RAY)
        sort_ray_hits(query_result, region->cancelled);
    query_result->truncated = query_result->hits.count > limit;
    query_result->hits.count = MIN(query_result->hits.count, limit);
    return ok && !is_cancelled(region->cancelled);
}
