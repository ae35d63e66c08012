// `get`, `list` and `stats`.
#include "server/asks/asks.h"

#include "server/methods/families.h"
#include "server/methods/style.h"
#include "server/scene/snapshot.h"

typedef struct Get {
    Instant now;
    const Text *texture;
} Get;

// Rows that spin apart have rotations of their own, though none was sent.
static bool has_column(const Sprites *sprites, Column column) {
    return sprites->widths[column] || column == COLUMN_POSITION ||
           (column == COLUMN_ROTATION && sprites_turn_apart(sprites));
}

// Whether floats hold the column's present values exactly.
static bool is_single(const Sprites *sprites, Column column) {
    if (column == COLUMN_POSITION && (sprites_drift(sprites) || sprites_tween(sprites, TWEEN_ROWS)))
        return false;
    if (column == COLUMN_ROTATION && (sprites_spin(sprites) || sprites_turn_apart(sprites) ||
                                      sprites_shared(sprites, COLUMN_TURN) != 0))
        return false;
    for (size_t i = 0; i < blocks_for(sprites->count); i++)
        if (sprites->blocks[i].chunks[column] &&
            sprites->blocks[i].chunks[column]->type == CHUNK_F8)
            return false;
    return true;
}

static void read_run(const Instant *now, Column column, Run run, bool single, char *out) {
    const Sprites *sprites = now->sprites;
    size_t count = run.count * (size_t)sprites_width(sprites, column);
    double values[RUN_ROWS * 3];
    if (column == COLUMN_COLOR) {
        memcpy(out,
               (uint32_t *)sprites_chunk(sprites, column, run.row)->data + run.row % BLOCK_ROWS,
               count * 4);
        return;
    }
    if (column == COLUMN_POSITION)
        instant_positions(now, run.row, run.count, (double(*)[3])values, NULL);
    else if (column == COLUMN_ROTATION)
        instant_angles(now, run.row, run.count, values);
    else
        sprites_read(sprites, column, run.row, run.count, values);
    if (!single)
        memcpy(out, values, count * sizeof(double));
    for (size_t i = 0; single && i < count; i++)
        ((LooseFloat *)out)[i] = (float)values[i];
}

static void write_column(Writer *result, const Instant *now, Column column) {
    const Sprites *sprites = now->sprites;
    bool single = is_single(sprites, column);
    size_t width = (size_t)sprites_width(sprites, column), row_size = width * (single ? 4 : 8);
    char *data = mem_alloc(sprites->count * row_size);
    if (!data) {
        result->failed = true;
        return;
    }
    for (Run run = {0}; selection_next(select_all(sprites), &run);)
        read_run(now, column, run, single, data + run.row * row_size);
    write_key(result, SPRITES_KEYS[key_of_column(sprites, column)].name);
    if (column == COLUMN_COLOR)
        write_typed(result, "u1", sprites->count, 4, data);
    else
        write_typed(result, single ? "f4" : "f8", sprites->count, width > 1 ? width : 0, data);
    mem_release(data);
}

static void get(Client *client) {
    const Get *task = client->task;
    const Sprites *sprites = task->now.sprites;
    Writer *result = &client->result;
    size_t columns = 0;
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        columns += has_column(sprites, column);
    write_map(result, 4);
    write_int(write_key(result, "count"), (int64_t)sprites->count);
    write_map(write_key(result, "sprites"), columns);
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (has_column(sprites, column))
            write_column(result, &task->now, column);
    write_style(write_key(result, "style"), &task->now, task->texture);
    write_transform(write_key(result, "transform"), &task->now);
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
