#include "server/live/look_codec.h"

#include "base/color.h"
#include "server/methods/encoder/call_writer.h"
#include "server/methods/handlers.h"
#include "server/methods/style.h"

static int choice_or_scenes(const Arg *arg) {
    return arg_given(arg) ? arg_int(arg) : AS_IN_SCENE;
}

static bool set_object(Look *look, const Arg *args, Error *error) {
    const Arg *color_by = &args[OBJECT_LOOK_COLOR_BY], *range = &args[OBJECT_LOOK_RANGE];
    const Arg *where = &args[OBJECT_LOOK_WHERE];
    const bool filters = arg_given(where) && where->count;
    const ObjectLook changes = {.id = text_copy(args[OBJECT_LOOK_ID].text),
                                .hidden = !arg_int(&args[OBJECT_LOOK_VISIBLE]),
                                .recolors = arg_sent(color_by),
                                .color_by = arg_given(color_by) ? text_copy(color_by->text) : NULL,
                                .colormap = choice_or_scenes(&args[OBJECT_LOOK_COLORMAP]),
                                .norm = choice_or_scenes(&args[OBJECT_LOOK_NORM]),
                                .has_range = arg_given(range),
                                .range = {range->number[0], range->number[1]},
                                .scale = args[OBJECT_LOOK_SCALE].number[0],
                                .where = filters ? where_decode(where, error) : NULL};
    const bool ok = (!filters || changes.where) &&
                    ((changes.id && arg_given(color_by) == (changes.color_by != NULL) &&
                      look_set(look, &changes)) ||
                     NO_MEMORY(error));
    mem_release(changes.id);
    mem_release(changes.color_by);
    mem_release(changes.where);
    return ok && (look->entries.count <= LIMIT_LOOKS ||
                  FAIL(error, ERROR_LIMIT_EXCEEDED, "look.objects: the limit is %d", LIMIT_LOOKS));
}

static bool check_object(const Look *look, Text id, Scene *scene, bool strict, Error *error) {
    Node *node = find_node(scene, "look.objects.id", id, strict ? error : &(Error){0});
    if (!node)
        return !strict;
    look_object(look, node_object(node));
    const LookEntry *entry = look_find(look, id);
    if (!entry || !entry->problem.code)
        return true;
    const Text cause = text_of(entry->problem.message), prefix = text_of("style.");
    return FAIL(error, entry->problem.code, "look: \"%s\": %s", text_show(id).text,
                cause.data + (text_starts_with(cause, prefix) ? prefix.size : 0));
}

static bool edit(Look *look, const Arg *args, Scene *scene, bool strict, Error *error) {
    const Arg *objects = &args[LOOK_OBJECTS], *clip = &args[LOOK_CLIP];
    for (int i = 0; arg_given(objects) && i < objects->count; i++) {
        const Arg *keys = objects->entries[i].arg.keys;
        if (!set_object(look, keys, error) ||
            !check_object(look, keys[OBJECT_LOOK_ID].text, scene, strict, error))
            return false;
    }
    if (arg_sent(&args[LOOK_BACKGROUND])) {
        look->has_background = arg_given(&args[LOOK_BACKGROUND]);
        look->background = color_pack(args[LOOK_BACKGROUND].number);
    }
    if (arg_sent(clip)) {
        look->clips = arg_given(clip);
        look->plane_count = look->clips ? (int)clip->array.shape[0] : 0;
    }
    return !arg_given(clip) || read_planes(clip, look->planes, error);
}

Look *look_decode(const Look *old, const Arg *map, Scene *scene, bool strict, Error *error) {
    Look *look = look_copy(old);
    if (look ? !arg_given(map) || edit(look, map->keys, scene, strict, error) : NO_MEMORY(error))
        return look;
    mem_release(look);
    return NULL;
}

static void write_changes(OpenMap map, const ObjectLook *changes) {
    write_text(map_add(map, OBJECT_LOOK_ID), *changes->id);
    if (changes->hidden)
        write_bool(map_add(map, OBJECT_LOOK_VISIBLE), false);
    if (changes->color_by)
        write_text(map_add(map, OBJECT_LOOK_COLOR_BY), *changes->color_by);
    else if (changes->recolors)
        write_nil(map_add(map, OBJECT_LOOK_COLOR_BY));
    if (changes->colormap != AS_IN_SCENE)
        map_add_choice(map, OBJECT_LOOK_COLORMAP, changes->colormap);
    if (changes->has_range)
        write_numbers(map_add(map, OBJECT_LOOK_RANGE), changes->range, 2);
    if (changes->norm != AS_IN_SCENE)
        map_add_choice(map, OBJECT_LOOK_NORM, changes->norm);
    if (changes->scale != 1)
        write_number(map_add(map, OBJECT_LOOK_SCALE), changes->scale);
    if (changes->where)
        write_where(map_add(map, OBJECT_LOOK_WHERE), changes->where);
}

void write_planes(MsgpackWriter *writer, const double (*planes)[4], int count) {
    write_array(writer, (size_t)count);
    for (int i = 0; i < count; i++)
        write_numbers(writer, planes[i], 4);
}

void write_look(MsgpackWriter *writer, const Look *look) {
    const OpenMap map = map_open(writer, METHODS[METHOD_SCREENSHOT].keys[SCREENSHOT_LOOK].keys);
    if (!look)
        return;
    if (look->entries.count)
        write_array(map_add(map, LOOK_OBJECTS), look->entries.count);
    for (size_t i = 0; i < look->entries.count; i++)
        write_changes(map_open(writer, map.keys[LOOK_OBJECTS].keys),
                      &look->entries.items[i]->changes);
    if (look->clips)
        write_planes(map_add(map, LOOK_CLIP), look->planes, look->plane_count);
    if (look->has_background)
        write_color(map_add(map, LOOK_BACKGROUND), look->background);
}
