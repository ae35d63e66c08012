// `pick`, `query` and `collide`. Each takes what it needs of the scene, and works on that apart.
#include "server/asks/asks.h"

#include "server/methods/changes.h"
#include "server/scene/collide.h"
#include "server/scene/query.h"
#include "server/scene/snapshot.h"

static void pick(Client *client) {
    const Arg *args = client_args(client);
    Hit hit;
    if (frame_pick(client->task, args[PICK_X].number[0], args[PICK_Y].number[0], &hit))
        write_hit(&client->result, &hit);
    else
        error_set_no_memory(client_error(client));
}

void ask_pick(Client *client) {
    const Arg *args = client_args(client);
    const double pixel[] = {args[PICK_X].number[0], args[PICK_Y].number[0]};
    int width, height;
    if (!picture_size(client, &args[PICK_SIZE], &width, &height))
        return;
    Camera camera = server_camera(client->server, width, height);
    client->task = client_keep(
        client, scene_snapshot(&client->server->scene, &camera, width, height, pixel, NULL));
    if (client->task)
        client_work(client, frame_rows(client->task) > MANY_ROWS, pick, NULL);
}

// Only pixels and anchors depend on the camera, and refitting it can take a pass over the scene.
static void init_views(Server *server, bool refit, View views[2]) {
    const Scene *scene = &server->scene;
    Camera camera =
        refit ? server_camera(server, scene->width, scene->height) : scene->stage.camera;
    Camera screen = camera_of_screen(scene->width, scene->height);
    view_init(&views[SPACE_WORLD], &camera, scene->width, scene->height);
    view_init(&views[SPACE_SCREEN], &screen, scene->width, scene->height);
}

static size_t limit_of(const Arg *limit) {
    return (size_t)MIN(limit->number[0], 0x1p48);
}

typedef struct Query {
    Region region;
    Frame *frame;
} Query;

static bool read_region(const Arg *args, Region *region, Error *error) {
    int given = 0;
    for (int key = QUERY_SPHERE; key <= QUERY_RECT; key++)
        if (arg_given(&args[key])) {
            region->kind = (RegionKind)key;
            given++;
        }
    if (given != 1)
        return INVALID(error, "expected one of sphere, box, ray and rect, got %d of them", given);
    const Arg *arg = &args[region->kind];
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

// Where the hit that starts at `first` ends.
static size_t hit_end(const Findings *findings, size_t first, bool single) {
    size_t end = first + 1;
    while (!single && end < findings->hits.count &&
           findings->hits.items[end].sprites == findings->hits.items[first].sprites)
        end++;
    return end;
}

static void write_tally(Writer *result, size_t count, bool truncated) {
    write_int(write_key(result, "count"), (int64_t)count);
    write_bool(write_key(result, "truncated"), truncated);
}

static void query(Client *client) {
    const Query *task = client->task;
    Writer *result = &client->result;
    Findings findings = {0};
    bool single = task->region.kind == REGION_RAY;
    result->failed = !frame_query(task->frame, &task->region,
                                  limit_of(&client_args(client)[QUERY_LIMIT]), &findings);
    size_t hits = 0, count = result->failed ? 0 : findings.hits.count;
    for (size_t i = 0; i < count; i = hit_end(&findings, i, single))
        hits++;
    write_map(result, 3);
    write_array(write_key(result, "hits"), hits);
    for (size_t i = 0; i < count;) {
        size_t end = hit_end(&findings, i, single);
        write_map(result, 2);
        write_text(write_key(result, "id"), *findings.hits.items[i].sprites->id);
        write_array(write_key(result, "indices"), end - i);
        for (; i < end; i++)
            write_int(result, (int64_t)findings.hits.items[i].index);
    }
    write_tally(result, count, findings.truncated);
    VECTOR_FINISH(&findings.hits);
}

// A frame that holds just these objects; `other` may be NULL.
static Frame *keep_objects(Client *client, Node *node, Node *other) {
    Frame *frame = client_keep(client, frame_create());
    if (!frame)
        return NULL;
    frame->time = client->server->scene.time;
    if (frame_add(frame, node_object(node)) && (!other || frame_add(frame, node_object(other))))
        return frame;
    error_set_no_memory(client_error(client));
    return NULL;
}

void ask_query(Client *client) {
    const Arg *args = client_args(client), *id = &args[QUERY_ID];
    Scene *scene = &client->server->scene;
    Query *task = client_task(client, sizeof *task);
    if (!task || !read_region(args, &task->region, client_error(client)))
        return;
    init_views(client->server, task->region.kind == REGION_RECT, task->region.views);
    Node *node = arg_given(id) ? find_node(scene, "id", id->text, client_error(client)) : NULL;
    if (node)
        task->frame = keep_objects(client, node, NULL);
    else if (!arg_given(id))
        task->frame = client_keep(client, scene_gather(scene, region_meets, &task->region));
    if (task->frame)
        client_work(client, frame_rows(task->frame) > MANY_ROWS, query, NULL);
}

static void collide(Client *client) {
    Collision *collision = client->task;
    Writer *result = &client->result;
    result->failed = !collision_find(collision);
    write_map(result, 3);
    write_array(write_key(result, "pairs"), collision->pairs.count);
    for (size_t i = 0; i < collision->pairs.count; i++) {
        write_array(result, 2);
        write_int(result, collision->pairs.items[i].data[0]);
        write_int(result, collision->pairs.items[i].data[1]);
    }
    write_tally(result, collision->pairs.count, collision->truncated);
    VECTOR_FINISH(&collision->pairs);
}

void ask_collide(Client *client) {
    const Arg *args = client_args(client);
    const Scene *scene = &client->server->scene;
    Error *error = client_error(client);
    Node *a = find_node(scene, "a", args[COLLIDE_A].text, error);
    Node *b = a && arg_given(&args[COLLIDE_B]) ? find_node(scene, "b", args[COLLIDE_B].text, error)
                                               : NULL;
    b = b == a ? NULL : b;
    Frame *frame = error->code ? NULL : keep_objects(client, a, b);
    Collision *collision = frame ? client_task(client, sizeof *collision) : NULL;
    if (!collision)
        return;
    *collision = (Collision){.a = frame->objects.items[0],
                             .b = b ? frame->objects.items[1] : (Object){0},
                             .time = scene->time,
                             .rectangles = arg_int(&args[COLLIDE_SHAPE]),
                             .flip_y = arg_int(&args[COLLIDE_FLIP_Y]),
                             .limit = limit_of(&args[COLLIDE_LIMIT])};
    init_views(client->server, false, collision->views);
    // Even a few hundred sprites can make very many pairs.
    client_work(client, frame_rows(frame) > 256, collide, NULL);
}
