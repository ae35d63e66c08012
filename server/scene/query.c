#include "server/scene/query.h"

#include "server/scene/bodies.h"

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

static bool touches(const Region *region, Space space, const double center[3], double radius,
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
        return frustum_meets_sphere(&frustum, center, radius);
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
    double radius = (length3(half) + length3(center) * 1e-15) * (1 + 1e-9);
    return !isfinite(radius) || touches(region, SPACE_WORLD, center, radius, &distance);
}

static int compare_found(const void *left, const void *right) {
    const Found *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    if (a->sprites != b->sprites)
        return a->sprites->serial < b->sprites->serial ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool block_may_touch(const Region *region, const Instant *now, size_t block) {
    Bounds bounds = block_bounds(now, block);
    if (!now->size_px)
        box_pad(&bounds.box, block_reach(now, block) * fabs(now->scale) * (HIT_SPHERE_REACH - 1));
    return now->sprites->style.space == SPACE_SCREEN || region_meets((void *)region, &bounds);
}

static bool query_object(const Region *region, const Instant *now, size_t enough,
                         Findings *findings) {
    const Sprites *sprites = now->sprites;
    Space space = (Space)sprites->style.space;
    double right[3], up[3];
    view_quad_axes(&region->views[space], now, right, up);
    for (size_t row = 0; row < sprites->count && findings->hits.count < enough; row += RUN_ROWS) {
        if (row % BLOCK_ROWS == 0 && !block_may_touch(region, now, row / BLOCK_ROWS)) {
            row += BLOCK_ROWS - RUN_ROWS;
            continue;
        }
        Body bodies[RUN_ROWS];
        size_t count = run_length(row, sprites->count);
        instant_bodies(now, right, up, row, count, bodies);
        for (size_t i = 0; i < count; i++) {
            Found found = {sprites, row + i, 0};
            if (bodies[i].live &&
                touches(region, space, bodies[i].center, body_radius(&bodies[i]),
                        &found.distance) &&
                !VECTOR_PUSH(&findings->hits, found))
                return false;
        }
    }
    return true;
}

bool frame_query(const Frame *frame, const Region *region, size_t limit, Findings *findings) {
    for (size_t i = 0; i < frame->objects.count; i++) {
        Object object = frame->objects.items[i];
        if (object.sprites->style.space == SPACE_SCREEN && region->kind != REGION_RECT)
            continue;
        Instant now;
        instant_init(&now, object, frame->time);
        if (!query_object(region, &now, region->kind == REGION_RAY ? SIZE_MAX : limit + 1,
                          findings))
            return false;
    }
    if (!VECTOR_SORT(&findings->hits, compare_found))
        return false;
    findings->truncated = findings->hits.count > limit;
    findings->hits.count = MIN(findings->hits.count, limit);
    return true;
}
