// `get`, `list` and `stats`.
#include "server/asks/asks.h"

#include "server/methods/changes.h"
#include "server/methods/describe.h"
#include "server/scene/snapshot.h"

typedef struct Get {
    Instant now;
    const Text *texture;
} Get;

static void get(Client *client) {
    const Get *task = client->task;
    describe_object(&client->result, &task->now, task->texture);
}

void ask_get(Client *client) {
    Scene *scene = &client->server->scene;
    Node *node = find_node(scene, "id", client_args(client)[GET_ID].text, client_error(client));
    Get *task = node ? client_task(client, sizeof *task) : NULL;
    if (!task)
        return;
    instant_init(&task->now, node_object(node), scene->time);
    task->now.texture = NULL; // it is not retained, and nothing more is needed of it
    if (client_keep(client, mem_retain(node->sprites)) &&
        (!node->texture || (task->texture = client_keep(client, mem_retain(node->texture->id)))))
        client_work(client, node->sprites->count > MANY_ROWS, get, NULL);
}

static void write_details(Writer *result, Node *node, double time) {
    Instant now;
    double range[2];
    instant_init(&now, node_object(node), time);
    const Style *style = &now.sprites->style;
    write_string(write_key(result, "blend"), STYLE_KEYS[STYLE_BLEND].choices[instant_blend(&now)]);
    write_int(write_key(result, "layer"), style->layer);
    write_string(write_key(result, "space"), STYLE_KEYS[STYLE_SPACE].choices[style->space]);
    write_bool(write_key(result, "visible"), style->visible);
    sprites_value_range(now.sprites, range);
    write_key(result, "range");
    if (now.sprites->widths[COLUMN_VALUE])
        write_numbers(result, range, 2);
    else
        write_nil(result);
}

void ask_list(Client *client) {
    const Scene *scene = &client->server->scene;
    const Backdrop *backdrop = &scene->stage.backdrop;
    const Arg *args = client_args(client);
    Text prefix = arg_given(&args[LIST_PREFIX]) ? args[LIST_PREFIX].text : (Text){0};
    bool details = arg_int(&args[LIST_DETAILS]);
    Writer *result = &client->result;
    size_t count = 0;
    LIST_EACH(link, &scene->nodes)
        count += text_starts_with(*CONTAINER(link, Node, order)->sprites->id, prefix);
    bool before = mem_overdraft(count <= 1024); // a full server still says what to remove
    write_map(result, details ? 3 : 1);
    write_array(write_key(result, "objects"), count);
    LIST_EACH(link, &scene->nodes) {
        Node *node = CONTAINER(link, Node, order);
        if (!text_starts_with(*node->sprites->id, prefix))
            continue;
        write_map(result, details ? 7 : 2);
        write_text(write_key(result, "id"), *node->sprites->id);
        write_int(write_key(result, "count"), (int64_t)node->sprites->count);
        if (details)
            write_details(result, node, scene->time);
    }
    if (details) {
        write_color(write_key(result, "background"), backdrop->background);
        write_bool(write_key(result, "guides"),
                   backdrop->axes || backdrop->grid || backdrop->has_box);
    }
    mem_overdraft(before);
}

void ask_stats(Client *client) {
    Server *server = client->server;
    Scene *scene = &server->scene;
    const Display *display = &server->display;
    size_t non_finite = 0;
    scene_update_grid(scene);
    LIST_EACH(link, &scene->nodes)
        non_finite += node_object(CONTAINER(link, Node, order)).sprites->totals.non_finite;
    const struct {
        const char *name;
        size_t value;
    } counts[] = {
        {"objects", scene->node_ids.count},
        {"sprites", scene->sprite_count},
        {"non_finite", non_finite},
        {"textures", scene->texture_ids.count},
        {"steps", scene->stage.steps},
        {"areas", scene->grid.area_count},
        {"clients", server->client_count},
        {"memory", mem_used()},
        {"frames", display->frames},
        {"objects_drawn", display->stats.objects},
        {"sprites_drawn", display->stats.sprites},
        {"areas_active", display->active_areas},
        {"draw_calls", display->stats.draw_calls},
        {"upload_bytes", display->stats.upload_bytes},
    };
    bool before = mem_overdraft(true);
    Writer *result = &client->result;
    write_map(result, COUNT_OF(counts) + 2);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        write_int(write_key(result, counts[i].name), (int64_t)counts[i].value);
    write_string(write_key(result, "backend"), painter_backend(display->painter));
    write_number(write_key(result, "frame_ms"), display->stats.seconds * 1000);
    mem_overdraft(before);
}
