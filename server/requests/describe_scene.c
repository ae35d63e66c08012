// `get`, `list`, `series` and `stats`.
#include "server/requests/handlers.h"

#include "renderer/model/color_scale.h"
#include "renderer/model/row_index_cache.h"
#include "renderer/model/value_texture.h"
#include "renderer/primitives/kind.h"
#include "renderer/primitives/object_bounds.h"
#include "server/methods/dispatch.h"
#include "server/methods/encoder/call_writer.h"
#include "server/methods/encoder/encoder.h"
#include "server/methods/get.h"
#include "server/methods/style.h"
#include "server/requests/viewport_details.h"
#include "server/scene/culled_snapshot.h"

typedef struct GetTask {
    AnimatedObject now;
    const Text *texture;
} GetTask;

static void get(Request *request) {
    const GetTask *task = request->task;
    describe_object(&request->result, &task->now, task->texture);
}

// That of an object whose range follows its texture, or the picture as a density's does; else NULL.
static const double *drawn_range(Object object, const Fields *ranges, double own[2]) {
    const Sprites *sprites = object.sprites;
    if (object_shows_values(object)) {
        texture_value_range(object.texture, &sprites->style, own);
        return own;
    }
    bool follows = sprites->style.blend == BLEND_DENSITY && !sprites->style.has_range;
    const FieldRange *drawn = follows ? fields_range(ranges, sprites->serial) : NULL;
    return drawn ? drawn->range : NULL;
}

// A reference to the object with the range that is in effect. NULL when memory runs out.
static const Sprites *with_range(Object object, const Fields *ranges) {
    const Sprites *sprites = object.sprites;
    double own[2];
    const double *range = drawn_range(object, ranges, own);
    Sprites *copy = range ? sprites_copy(sprites) : mem_retain(sprites);
    if (range && copy) {
        copy->style.has_range = true;
        memcpy(copy->style.range, range, sizeof copy->style.range);
        sprites_update_stats(copy);
    }
    return copy;
}

void request_get(Request *request) {
    const Arg *args = request_args(request);
    Scene *scene = request_scene(request, &args[GET_STEP]);
    Node *node = scene ? find_node(scene, "id", args[GET_ID].text, request_error(request)) : NULL;
    GetTask *task = node ? request_task(request, sizeof *task) : NULL;
    if (!task)
        return;
    Object object = node_object(node);
    object.sprites = request_keep(request, with_range(object, &request->seat->registry->ranges));
    if (!object.sprites)
        return;
    animated_init(&task->now, object, scene->time);
    task->now.texture = NULL; // it is not retained, and nothing more is needed of it
    if (!node->texture || (task->texture = request_keep(request, mem_retain(node->texture->id))))
        request_work(request, node->sprites->count > MANY_ROWS, get, NULL);
}

static void write_range(MsgpackWriter *result, const double *range) {
    if (range)
        write_numbers(result, range, 2);
    else
        write_nil(result);
}

static void write_box(MsgpackWriter *result, const Box *box) {
    write_array(result, 2);
    write_numbers(result, box->min, 3);
    write_numbers(result, box->max, 3);
}

// The box of the positions in object space, the object's axes in the world, and the box of its
// images' origins there. A box's corners cross if it is empty.
static void write_extent(MsgpackWriter *result, const AnimatedObject *now,
                         const RenderSettings *setting) {
    Box positions = BOX_EMPTY;
    for (size_t block = 0; block < blocks_for(now->sprites->count); block++) {
        Box box = block_box(now, block, now->time);
        box_join(&positions, &box);
    }
    write_array(result, 3);
    write_box(result, &positions);
    write_array(result, 3);
    for (int i = 0; i < 3; i++) {
        double axis[3];
        scale3(now->axes[i], now->scale, axis);
        write_numbers(result, axis, 3);
    }
    Bounds origins = {0};
    memcpy(origins.box.min, now->position, sizeof now->position);
    memcpy(origins.box.max, now->position, sizeof now->position);
    bounds_repeat(&origins, &now->sprites->style, setting);
    write_box(result, &origins.box);
}

static void write_density(MsgpackWriter *result, const AnimatedObject *now,
                          const RenderSettings *setting) {
    const Style *style = &now->sprites->style;
    write_map(result, 6);
    write_extent(write_key(result, "extent"), now, setting);
    write_style_key(write_key(result, "colormap"), style, STYLE_COLORMAP, NULL);
    write_string(write_key(result, "norm"), STYLE_KEYS[STYLE_NORM].choices[style->norm]);
    write_number(write_key(result, "opacity"), now->opacity);
    write_range(write_key(result, "range"), style->has_range ? style->range : NULL);
    write_bool(write_key(result, "mean"),
               sprites_have_values(now->sprites) && !now->sprites->derived.palette);
}

// The texts that colour an object. Very many are told only by their digest.
static void write_categories(MsgpackWriter *result, Object object) {
    const Sprites *sprites = object.sprites;
    enum { MOST_LISTED = 4096 };
    ColorScale scale = sprites_color_scale(sprites);
    size_t count = scale.categories ? scale.categories->count : 0;
    size_t listed = count <= MOST_LISTED ? count : 0;
    uint64_t digest = 0;
    for (size_t code = 0; code < count; code++) {
        Text name = texts_at(scale.categories, code);
        digest = hash_bytes(digest, name.data, name.size);
    }
    write_map(result, 5);
    write_bool(write_key(result, "maps_numbers"), // so the colour map has a second use
               sprites->links.elements.values || sprites->faces.elements.values ||
                   object_shows_values(object));
    write_int(write_key(result, "digest"), (int64_t)digest);
    write_style_key(write_key(result, "colormap"), &sprites->style, STYLE_COLORMAP, NULL);
    write_array(write_key(result, "names"), listed);
    for (size_t code = 0; code < listed; code++)
        write_text(result, texts_at(scale.categories, code));
    write_array(write_key(result, "colors"), listed);
    for (size_t code = 0; code < listed; code++)
        write_color(result, scale.colors[code % scale.color_count]);
}

static MsgpackWriter *detail(OpenMap item, const char *name) {
    return map_add_named(item, text_of(name));
}

static void write_details(OpenMap item, Node *node, const Scene *scene, const Fields *ranges) {
    AnimatedObject now;
    double range[2];
    animated_init(&now, node_object(node), scene->time);
    const Style *style = &now.sprites->style;
    write_string(detail(item, "blend"), STYLE_KEYS[STYLE_BLEND].choices[animated_blend(&now)]);
    write_int(detail(item, "layer"), style->layer);
    write_string(detail(item, "space"), STYLE_KEYS[STYLE_SPACE].choices[style->space]);
    write_bool(detail(item, "visible"), style->visible);
    sprites_value_range(now.sprites, range);
    const double *drawn = drawn_range(node_object(node), ranges, range);
    write_range(detail(item, "range"), drawn || !sprites_have_range(now.sprites) ? drawn : range);
    if (style->source)
        write_text(detail(item, "source"), *style->source);
    if (style->blend == BLEND_DENSITY)
        write_density(detail(item, "density"), &now, &scene->settings.view_settings.setting);
    if (sprites_have_part(now.sprites, PART_TRAIL))
        write_bool(detail(item, "_trails"), true);
    if (style->shape == SHAPE_LIQUID && animated_shows_shape(&now))
        write_bool(detail(item, "_liquid"), true);
    if (now.sprites->derived.palette)
        write_categories(detail(item, "_categories"), node_object(node));
}

static void write_series_names(MsgpackWriter *result, const SeriesSet *set) {
    write_array(result, series_count(set));
    for (size_t i = 0; set && i < set->count; i++)
        if (set->items[i]->count)
            write_text(result, *set->items[i]->name);
}

void request_list(Request *request) {
    const Seat *seat = request->seat;
    const Scene *scene = &request->live->scene;
    const ViewSettings *view_settings = &scene->settings.view_settings;
    const Arg *args = request_args(request);
    Text prefix = arg_given(&args[LIST_PREFIX]) ? args[LIST_PREFIX].text : (Text){0};
    bool details = arg_int(&args[LIST_DETAILS]);
    MsgpackWriter *result = &request->result;
    const ListNode *first = scene->nodes.next, *end = &scene->nodes;
    if (arg_given(&args[LIST_ID])) {
        const Node *only = scene_find(scene, args[LIST_ID].text);
        first = only ? &only->order : end;
        end = only ? only->order.next : end;
    }
    size_t count = 0;
    for (const ListNode *link = first; link != end; link = link->next)
        count += text_starts_with(*CONTAINER(link, Node, order)->sprites->id, prefix);
    bool before = mem_allow_over_budget(count <= 1024); // a full server still says what to remove
    const Arg *size = &args[LIST_VIEWPORT];
    write_map(result, (details ? 9 : 1) + arg_given(size));
    if (arg_given(size))
        write_viewport_details(write_key(result, "_viewport"), seat, (int)size->number[0],
                               (int)size->number[1], args[LIST_SCALE].number[0]);
    write_array(write_key(result, "objects"), count);
    for (const ListNode *link = first; link != end; link = link->next) {
        Node *node = CONTAINER(link, Node, order);
        if (!text_starts_with(*node->sprites->id, prefix))
            continue;
        OpenMap item = map_open(result, NULL);
        write_text(detail(item, "id"), *node->sprites->id);
        write_int(detail(item, "count"), (int64_t)node->sprites->count);
        if (details)
            write_details(item, node, scene, &seat->registry->ranges);
        if (arg_int(&args[LIST_LEGEND]))
            write_legend_details(detail(item, "_legend"), node_object(node));
    }
    if (details) {
        write_color(write_key(result, "background"), view_settings->background);
        write_series_names(write_key(result, "_series"), scene->settings.series);
        write_number(write_key(result, "_aspect"), scene->settings.aspect);
        write_number(write_key(result, "occlusion"), view_settings->occlusion);
        write_number(write_key(result, "outline"), view_settings->outline);
        write_number(write_key(result, "_shadows"), view_settings->shadows);
        write_numbers(write_key(result, "_light"), view_settings->setting.light, 3);
        write_bool(write_key(result, "guides"),
                   view_settings->axes || view_settings->grid || view_settings->has_box);
    }
    mem_allow_over_budget(before);
}

void request_series(Request *request) {
    const SceneSettings *settings = &request->live->scene.settings;
    const Text name = request_args(request)[SERIES_NAME].text;
    const Series *series = series_find(settings->series, name);
    const StringTable *plotted = settings->view_settings.plot;
    if (!series && (!plotted || texts_find(plotted, name) == NO_TEXT)) {
        error_set(request_error(request), ERROR_NOT_FOUND, "name: there is no series \"%s\"",
                  text_show(name).text);
        return;
    }
    write_map(&request->result, 2);
    write_samples(&request->result, series ? series->items : NULL, series ? series->count : 0);
}

void request_stats(Request *request) {
    const SeatRegistry *registry = request->seat->registry;
    const RenderQueue *render_queue = registry->render_queue;
    Scene *scene = &request->live->scene;
    size_t non_finite = 0, indexed = 0;
    scene_update_octree(scene);
    LIST_EACH(link, &scene->nodes) {
        const Sprites *sprites = node_object(CONTAINER(link, Node, order)).sprites;
        non_finite += sprites->stats.non_finite;
        indexed += row_index_coverage(sprites);
    }
    const struct {
        const char *name;
        size_t value;
    } counts[] = {
        {"objects", scene->node_ids.count},
        {"sprites", scene->sprite_count},
        {"non_finite", non_finite},
        {"indexed", indexed},
        {"textures", scene->asset_ids[ASSET_TEXTURE].count},
        {"meshes", scene->asset_ids[ASSET_MESH].count},
        {"steps", scene->settings.steps},
        {"history", history_count(&request->live->history)},
        {"areas", scene->octree.node_count},
        {"clients", registry->hud_stats.clients},
        {"memory", mem_used()},
        {"frames", render_queue->frames},
        {"objects_drawn", render_queue->stats.objects},
        {"sprites_drawn", render_queue->stats.sprites},
        {"areas_active", render_queue->active_areas},
        {"draw_calls", render_queue->stats.draw_calls},
        {"upload_bytes", render_queue->stats.upload_bytes},
    };
    bool before = mem_allow_over_budget(true);
    MsgpackWriter *result = &request->result;
    write_map(result, COUNT_OF(counts) + 2);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        write_int(write_key(result, counts[i].name), (int64_t)counts[i].value);
    write_string(write_key(result, "backend"), render_queue->backend);
    write_number(write_key(result, "frame_ms"), render_queue->stats.seconds * 1000);
    mem_allow_over_budget(before);
}
