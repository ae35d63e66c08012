#include "server/ui/seat/look_choices.h"

#include "server/live/look_codec.h"
#include "server/methods/encoder/call_writer.h"
#include "server/scene/camera_fit.h"
#include "server/ui/inspect/inspection.h"
#include "server/ui/overlay/color_legend.h"

enum { SAMPLED_ROWS = 512 };

static MsgpackWriter *add(OpenMap map, const char *key) {
    return map_add_named(map, text_of(key));
}

static void write_column(MsgpackWriter *writer, const Sprites *sprites, Text name, Column column,
                         int part) {
    const DataColumn *data = sprites_data_column(sprites, column);
    const OpenMap map = map_open(writer, NULL);
    write_text(add(map, "name"), name);
    if (data && data->texts) {
        write_array(add(map, "texts"), MIN(data->texts->count, MAX_SWATCHES));
        for (size_t code = 0; code < MIN(data->texts->count, MAX_SWATCHES); code++)
            write_text(writer, texts_at(data->texts, code));
        return;
    }
    double range[2] = {INFINITY, -INFINITY};
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        const Range own = sprites_range(sprites, column, block, part);
        range[0] = fmin(range[0], own.min);
        range[1] = fmax(range[1], own.max);
    }
    write_numbers(add(map, "range"), range, range[0] <= range[1] ? 2 : 0);
    write_bool(add(map, "times"), data && data->times);
}

static void write_columns(MsgpackWriter *writer, const Sprites *sprites) {
    bool offered[OWN_COLUMN_COUNT];
    size_t count = (size_t)sprites->data_count;
    for (int i = 0; i < OWN_COLUMN_COUNT; i++)
        count += offered[i] = !sprites_find_data(sprites, text_of(OWN_COLUMNS[i])) &&
                              (i != OWN_VALUE || sprites_has(sprites, COLUMN_VALUE));
    write_array(writer, count);
    for (int i = 0; i < sprites->data_count; i++)
        write_column(writer, sprites, *sprites->data[i].name, COLUMN_COUNT + i, 0);
    for (int i = 0; i < OWN_COLUMN_COUNT; i++)
        if (offered[i])
            write_column(writer, sprites, text_of(OWN_COLUMNS[i]),
                         i == OWN_VALUE ? COLUMN_VALUE : COLUMN_POSITION, i % OWN_VALUE);
}

// Along each axis, the place of a row near the middle, so that a first slice is never empty.
static void find_middle(Object object, double time, const Box *box, double middle[3]) {
    AnimatedObject now;
    double center[3], half[3], position[3];
    box_split(box, center, half);
    animated_init(&now, object, time);
    scale3(box->min, 1, middle);
    // The multiplier is a prime, so the sample keeps to no one layer of a lattice.
    for (uint64_t i = 0; i < MIN(object.sprites->count, SAMPLED_ROWS); i++)
        if (row_world_position(&now, (size_t)(i * 2654435761U % object.sprites->count), position))
            for (int axis = 0; axis < 3; axis++)
                if (fabs(position[axis] - center[axis]) < fabs(middle[axis] - center[axis]))
                    middle[axis] = position[axis];
}

static void add_slice(OpenMap map, Scene *scene, const Look *look, Object object) {
    RenderSettings setting = scene->settings.view_settings.setting;
    look_apply_setting(look, &setting);
    write_planes(add(map, "clip"), (const double(*)[4])setting.planes, setting.plane_count);
    const Box box = scene_fit_bounds(scene).box;
    if (box_empty(&box))
        return;
    double middle[3];
    find_middle(object, scene->time, &box, middle);
    write_numbers(add(map, "low"), box.min, 3);
    write_numbers(add(map, "high"), box.max, 3);
    write_numbers(add(map, "middle"), middle, 3);
}

void write_look_choices(MsgpackWriter *writer, const Seat *seat) {
    Scene *scene = seat_scene(seat);
    const Look *look = seat->participant.viewport.look;
    Node *node = seat->ui.opened.size ? scene_find(scene, id_copy_text(&seat->ui.opened)) : NULL;
    if (!node) {
        write_nil(writer);
        return;
    }
    const Object own = node_object(node), seen = look_object(look, own);
    const LookEntry *entry = look_find(look, *own.sprites->id);
    const ColorScale scale = legend_color_scale(seen);
    const Style *style = &seen.sprites->style;
    const OpenMap map = map_open(writer, NULL);
    write_text(add(map, "id"), *own.sprites->id);
    write_columns(add(map, "columns"), own.sprites);
    write_bool(add(map, "mapped"), scale.colors && !scale.categories);
    write_string(add(map, "norm"), STYLE_KEYS[STYLE_NORM].choices[style->norm]);
    if (style->has_range || style->blend != BLEND_DENSITY)
        write_numbers(add(map, "range"), scale.range, 2);
    write_bool(add(map, "times"),
               scale.name &&
                   sprites_data_column(seen.sprites, sprites_value_column(seen.sprites))->times);
    if (entry && entry->problem.code)
        write_string(add(map, "problem"), entry->problem.message);
    write_array(add(map, "colormaps"), COLORMAP_NAMED_COUNT);
    for (int i = 0; i < COLORMAP_NAMED_COUNT; i++)
        write_string(writer, STYLE_KEYS[STYLE_COLORMAP].choices[i]);
    add_slice(map, scene, look, own);
}
