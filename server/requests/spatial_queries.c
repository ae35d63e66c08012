// `pick`, `query` and `collide`. Each takes what it needs of the scene, and works on that apart.
#include "server/requests/handlers.h"

#include "server/live/hit_encoding.h"
#include "server/methods/dispatch.h"
#include "server/scene/colliders.h"
#include "server/scene/collision_bvh.h"
#include "server/scene/culled_snapshot.h"
#include "server/scene/spatial_query.h"

static void pick(Request *request) {
    const Arg *args = request_args(request);
    Hit hit;
    if (frame_pick(request->task, args[PICK_X].number[0], args[PICK_Y].number[0],
                   &request->cancelled, &hit))
        write_hit(&request->result, &hit);
    else
        error_set_no_memory(request_error(request));
}

void request_pick(Request *request) {
    const Arg *args = request_args(request);
    const double pixel[] = {args[PICK_X].number[0], args[PICK_Y].number[0]};
    Viewport viewport = {0};
    Scene *scene = request_scene(request, &args[PICK_STEP]);
    if (!scene ||
        !request_picture_size(request, &args[PICK_SIZE], &viewport.width, &viewport.height))
        return;
    request->task = request_keep(request, viewport_snapshot(&viewport, scene, NULL, pixel, NULL));
    if (request->task)
        request_work(request, frame_rows(request->task) > MANY_ROWS, pick, NULL);
}

// Only pixels and anchors depend on the camera, and refitting it can take a pass over the scene.
static Margins init_views(Scene *scene, bool refit, View views[2]) {
    Viewport viewport = viewport_of_scene(scene);
    Camera camera = refit ? viewport_camera(&viewport, scene) : scene->settings.camera;
    const Margins margins = viewport_margins(&viewport, scene, &camera);
    views_init(views, &camera, scene->width, scene->height, margins, 1);
    return margins;
}

static size_t limit_of(const Arg *limit) {
    return (size_t)MIN(limit->number[0], 0x1p48);
}

typedef struct QueryTask {
    Region region;
    Frame *frame;
} QueryTask;

static bool read_polygon(Request *request, Region *region) {
    const Array *array = &request_args(request)[QUERY_POLYGON].array;
    const size_t count = array->shape[0];
    if (count < 3 || count > LIMIT_CORNERS)
        return FAIL(request_error(request),
                    count < 3 ? ERROR_INVALID_ARGUMENT : ERROR_LIMIT_EXCEEDED,
                    "polygon: expected 3 to %d corners, got %zu", LIMIT_CORNERS, count);
    double *corners = request_task(request, 2 * count * sizeof *corners);
    if (corners) {
        array_read(array, 0, 2 * count, corners);
        region_set_polygon(region, (const double(*)[2])corners, count);
    }
    return corners;
}

static bool read_region(Request *request, Region *region) {
    const Arg *args = request_args(request);
    Error *error = request_error(request);
    static const int KEYS[] = {[REGION_SPHERE] = QUERY_SPHERE,
                               [REGION_BOX] = QUERY_BOX,
                               [REGION_RAY] = QUERY_RAY,
                               [REGION_RECT] = QUERY_RECT};
    int given = arg_given(&args[QUERY_POLYGON]);
    for (size_t kind = 0; kind < COUNT_OF(KEYS); kind++)
        if (arg_given(&args[KEYS[kind]])) {
            region->kind = (RegionKind)kind;
            given++;
        }
    if (given != 1)
        return INVALID(error, "expected one of sphere, box, ray, rect and polygon, got %d of them",
                       given);
    if (arg_given(&args[QUERY_POLYGON]))
        return read_polygon(request, region);
    const Arg *arg = &args[KEYS[region->kind]];
    if (region->kind == REGION_BOX) {
        memcpy(&region->box, arg->number, sizeof region->box);
    } else if (region->kind == REGION_RECT) {
        memcpy(region->rect, arg->number, sizeof region->rect);
        if (region->rect[2] < 0 || region->rect[3] < 0)
            return INVALID(error,
                           "rect: expected a width and a height of at least 0, got %g and %g",
                           region->rect[2], region->rect[3]);
    } else if (region->kind == REGION_SPHERE) {
        scale3(arg->keys[SPHERE_CENTER].number, 1, region->point);
        region->radius = arg->keys[SPHERE_RADIUS].number[0];
    } else {
        scale3(arg->keys[RAY_ORIGIN].number, 1, region->point);
        scale3(arg->keys[RAY_DIRECTION].number, 1, region->direction);
        if (normalize3(region->direction) == 0)
            return INVALID(error, "ray.direction: expected a direction, got [0, 0, 0]");
    }
    return true;
}

static void write_count(MsgpackWriter *result, size_t count, bool truncated) {
    write_int(write_key(result, "count"), (int64_t)count);
    write_bool(write_key(result, "truncated"), truncated);
}

static void query(Request *request) {
    const QueryTask *task = request->task;
    MsgpackWriter *result = &request->result;
    QueryResult query_result = {0};
    bool single = task->region.kind == REGION_RAY;
    result->failed = !frame_query(task->frame, &task->region,
                                  limit_of(&request_args(request)[QUERY_LIMIT]), &query_result);
    if (!result->failed) {
        write_map(result, 3);
        write_findings(write_key(result, "hits"), &query_result, single,
                       arg_int(&request_args(request)[QUERY_TYPED]));
        write_count(result, query_result.hits.count, query_result.truncated);
    }
    DYN_ARRAY_FINISH(&query_result.hits);
}

// A frame that holds just these objects; `other` may be NULL.
static Frame *keep_objects(Request *request, double time, Node *node, Node *other) {
    Frame *frame = request_keep(request, frame_create());
    if (!frame)
        return NULL;
    frame->time = time;
    if (frame_add(frame, node_object(node)) && (!other || frame_add(frame, node_object(other))))
        return frame;
    error_set_no_memory(request_error(request));
    return NULL;
}

void request_query(Request *request) {
    const Arg *args = request_args(request), *id = &args[QUERY_ID];
    Scene *scene = &request->live->scene;
    QueryTask *task = request_task(request, sizeof *task);
    if (!task || !read_region(request, &task->region))
        return;
    request->task = task;
    task->region.cancelled = &request->cancelled;
    const Margins margins = init_views(scene, task->region.kind == REGION_RECT, task->region.views);
    region_crop(&task->region, scene->width, scene->height, margins);
    Node *node = arg_given(id) ? find_node(scene, "id", id->text, request_error(request)) : NULL;
    if (node)
        task->frame = keep_objects(request, scene->time, node, NULL);
    else if (!arg_given(id))
        task->frame = request_keep(request, scene_gather(scene, region_meets, &task->region));
    if (task->frame)
        request_work(request, frame_rows(task->frame) > MANY_ROWS, query, NULL);
}

static void write_typed_pairs(MsgpackWriter *result, const SortItem *pairs, size_t count) {
    int64_t(*rows)[2] = mem_alloc(count * sizeof *rows);
    for (size_t i = 0; rows && i < count; i++) {
        rows[i][0] = pairs[i].data[0];
        rows[i][1] = pairs[i].data[1];
    }
    if (rows)
        write_typed(result, "i8", count, 2, rows);
    result->failed |= !rows;
    mem_release(rows);
}

static void write_plain_pairs(MsgpackWriter *result, const SortItem *pairs, size_t count) {
    write_array(result, count);
    for (size_t i = 0; i < count; i++) {
        write_array(result, 2);
        write_int(result, pairs[i].data[0]);
        write_int(result, pairs[i].data[1]);
    }
}

static void collide(Request *request) {
    Collision *collision = request->task;
    MsgpackWriter *result = &request->result;
    result->failed = !collision_find(collision);
    if (!result->failed) {
        write_map(result, 3);
        (arg_int(&request_args(request)[COLLIDE_TYPED]) ? write_typed_pairs : write_plain_pairs)(
            write_key(result, "pairs"), collision->pairs.items, collision->pairs.count);
        write_count(result, collision->pairs.count, collision->truncated);
    }
    DYN_ARRAY_FINISH(&collision->pairs);
}

void request_collide(Request *request) {
    const Arg *args = request_args(request);
    Scene *scene = &request->live->scene;
    Error *error = request_error(request);
    Node *a = find_node(scene, "a", args[COLLIDE_A].text, error);
    Node *b = a && arg_given(&args[COLLIDE_B]) ? find_node(scene, "b", args[COLLIDE_B].text, error)
                                               : NULL;
    b = b == a ? NULL : b;
    Frame *frame = error->code ? NULL : keep_objects(request, scene->time, a, b);
    Collision *collision = frame ? request_task(request, sizeof *collision) : NULL;
    if (!collision)
        return;
    *collision = (Collision){.a = frame->objects.items[0],
                             .b = b ? frame->objects.items[1] : (Object){0},
                             .time = scene->time,
                             .rectangles = arg_int(&args[COLLIDE_SHAPE]) != HIT_SHAPE_SPHERE,
                             .masks = arg_int(&args[COLLIDE_SHAPE]) == HIT_SHAPE_PIXELS,
                             .flat = scene->settings.camera.has_rect,
                             .limit = limit_of(&args[COLLIDE_LIMIT]),
                             .cancelled = &request->cancelled};
    // A 2D view may be following a sprite, and needs no refit.
    init_views(scene, collision->flat, collision->views);
    const Arg *flip_y = &args[COLLIDE_FLIP_Y];
    for (size_t space = 0; space < COUNT_OF(collision->views); space++)
        collision->flip_y[space] =
            arg_given(flip_y) ? arg_int(flip_y) : collision->views[space].flip_y;
    // Even a few hundred sprites can make very many pairs, and two may have many texels.
    request_work(request, frame_rows(frame) > 256 || collision->masks, collide, NULL);
}
