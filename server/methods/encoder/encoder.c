// Everything but the objects.
#include "server/methods/encoder/encoder.h"

#include "server/methods/camera.h"
#include "server/methods/key_codec.h"

bool encode_clock(const SceneState *state, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_CLOCK);
    write_number(map_add(args, CLOCK_TIME), state->time);
    write_number(map_add(args, CLOCK_RATE), state->settings.clock.rate);
    if (state->settings.least_step > state->settings.steps)
        write_int(map_add(args, CLOCK_LEAST_STEP), (int64_t)state->settings.least_step);
    return call_send(&writer, sink);
}

bool encode_step(const SceneSettings *settings, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_STEP);
    write_int(map_add(args, STEP_NUMBER), (int64_t)settings->steps - 1);
    if (settings->step_label)
        write_text(map_add(args, STEP_LABEL), *settings->step_label);
    return call_send(&writer, sink);
}

static void write_rows(MsgpackWriter *writer, const double *numbers, size_t count, size_t width) {
    write_array(writer, count / width);
    for (size_t i = 0; i < count; i += width)
        write_numbers(writer, numbers + i, width);
}

bool encode_view(const ViewSettings *view, uint64_t keys, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_VIEW);
    for (int key = 0; key < VIEW_COUNT; key++) {
        if (!(keys >> key & 1))
            continue;
        if (key == VIEW_BACKGROUND) {
            write_color(map_add(args, key), view->background);
        } else if (key == VIEW_BOX && view->given_box) {
            write_rows(map_add(args, key), view->given_box->items, view->given_box->count, 3);
        } else if (key == VIEW_CLIP && view->given_clip) {
            write_rows(map_add(args, key), view->given_clip->items, view->given_clip->count, 4);
        } else if (key == VIEW_LIGHT && view->given_light) {
            write_numbers(map_add(args, key), view->given_light->items, 3);
        } else if (key == VIEW_TICKS && view->ticks) {
            OpenMap ticks = map_add_map(args, key);
            for (int axis = 0; axis < 3; axis++)
                write_text(map_add(ticks, TICKS_X + axis), view_axis_label(view, axis));
        } else if (key == VIEW_CELL && view->given_cell) {
            OpenMap cell = map_add_map(args, key);
            write_numbers(map_add(cell, CELL_ORIGIN), view->given_cell->items, 3);
            write_rows(map_add(cell, CELL_VECTORS), view->given_cell->items + 3, 9, 3);
        } else {
            member_write(map_add(args, key), view, VIEW_MEMBERS[key], &VIEW_KEYS[key]);
        }
    }
    return call_send(&writer, sink);
}

bool encode_remove(int key, Text id, CallSink sink) {
    MsgpackWriter writer = {0};
    write_text(map_add(call_open(&writer, METHOD_REMOVE), key), id);
    return call_send(&writer, sink);
}

bool encode_control(const Control *control, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_CONTROL);
    write_text(map_add(args, CONTROL_ID), control->id);
    map_add_choice(args, CONTROL_TYPE, control->type);
    write_text(map_add(args, CONTROL_LABEL), control->label);
    write_control_value(map_add(args, CONTROL_VALUE), control);
    if (control->type == CONTROL_SLIDER) {
        write_number(map_add(args, CONTROL_MIN), control->min);
        write_number(map_add(args, CONTROL_MAX), control->max);
        write_number(map_add(args, CONTROL_STEP), control->step);
    } else if (control->type == CONTROL_CHOICE) {
        write_array(map_add(args, CONTROL_OPTIONS), (size_t)control->option_count);
        for (Text rest = control->options; rest.size;)
            write_text(&writer, options_take(&rest));
    }
    return call_send(&writer, sink);
}

void write_samples(MsgpackWriter *writer, const Sample *samples, size_t count) {
    int64_t *steps = mem_alloc(count * sizeof *steps);
    double *values = mem_alloc(count * sizeof *values);
    if (steps && values) {
        for (size_t i = 0; i < count; i++) {
            steps[i] = (int64_t)samples[i].step;
            values[i] = samples[i].value;
        }
        write_typed(write_key(writer, "steps"), "i8", count, 0, steps);
        write_typed(write_key(writer, "values"), "f8", count, 0, values);
    } else {
        writer->failed = true;
    }
    mem_release(steps);
    mem_release(values);
}

bool encode_series(const Series *series, bool replace, size_t part_samples, CallSink sink) {
    bool ok = true;
    for (size_t first = 0; ok && first < series->count; first += part_samples) {
        MsgpackWriter writer = {0};
        write_notification_head(&writer, METHODS[METHOD_SAMPLES].name);
        write_map(&writer, 4);
        write_text(write_key(&writer, "name"), *series->name);
        write_bool(write_key(&writer, "replace"), replace && !first);
        write_samples(&writer, series->items + first, MIN(series->count - first, part_samples));
        ok = call_send(&writer, sink);
    }
    return ok;
}

bool encode_settings(const SceneState *state, CallSink sink) {
    const SceneSettings *settings = &state->settings;
    bool ok = (!settings->steps || encode_step(settings, sink)) && encode_clock(state, sink) &&
              encode_view(&settings->view_settings, UINT64_MAX, sink);
    Control control;
    for (size_t offset = 0; ok && controls_next(settings->controls, &offset, &control);)
        ok = encode_control(&control, sink);
    for (size_t i = 0; ok && settings->series && i < settings->series->count; i++)
        ok = encode_series(settings->series->items[i], true, BLOCK_ROWS, sink);
    return ok;
}

static bool encode_texture(Text id, const Texture *texture, CallSink sink) {
    Sheet sheet = texture_sheet(texture);
    if (!sheet.pixels)
        return false;
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_TEXTURE);
    write_text(map_add(args, TEXTURE_ID), id);
    write_int(map_add(args, TEXTURE_COLUMNS), sheet.columns);
    write_int(map_add(args, TEXTURE_ROWS), sheet.rows);
    write_int(map_add(args, TEXTURE_COUNT), sheet.count);
    map_add_choice(args, TEXTURE_FILTER, sheet.nearest ? SAMPLING_NEAREST : SAMPLING_LINEAR);
    const bool values = texture->has_values;
    write_map(map_add(args, values ? TEXTURE_VALUES : TEXTURE_PIXELS), 3);
    write_string(write_key(&writer, "dtype"), values ? "f8" : "u1");
    write_array(write_key(&writer, "shape"), values ? 2 : 3);
    write_int(&writer, sheet.height);
    write_int(&writer, sheet.width);
    if (!values)
        write_int(&writer, sheet.channels);
    write_block(write_key(&writer, "data"), sheet.pixels,
                (size_t)sheet.width * (size_t)sheet.height * (size_t)sheet.channels);
    mem_release(sheet.pixels);
    return call_send(&writer, sink);
}

static bool encode_mesh(Text id, const Mesh *mesh, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_MESH);
    write_text(map_add(args, MESH_ID), id);
    write_bool(map_add(args, MESH_SMOOTH), mesh->smooth);
    write_typed(map_add(args, MESH_VERTICES), "f8", mesh->vertex_count, 3, mesh->vertices);
    write_typed(map_add(args, MESH_TRIANGLES), "u4", mesh->triangle_count, 3, mesh->triangles);
    return call_send(&writer, sink);
}

bool encode_asset(const AssetState *asset, CallSink sink) {
    return asset->kind == ASSET_MESH ? encode_mesh(*asset->id, asset->block, sink)
                                     : encode_texture(*asset->id, asset->block, sink);
}

// A `rect` hides the whole pose, but a later 3D view goes on with this.
static bool encode_fov(double fov, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_CAMERA);
    write_number(map_add(args, CAMERA_FOV), fov);
    map_add_map(args, CAMERA_HISTORY);
    return call_send(&writer, sink);
}

static void add_camera_history(OpenMap history, const SceneSettings *settings) {
    const Camera *camera = &settings->camera;
    const char *const *names = history.keys[CAMERA_FROM_RECT].choices;
    write_bool(map_add(history, CAMERA_AUTOMATIC), !settings->camera_set && !camera->has_rect);
    write_bool(map_add(history, CAMERA_FITTED), settings->camera_fitted);
    write_array(map_add(history, CAMERA_FROM_RECT), camera->rect_projection + camera->rect_flip_y);
    if (camera->rect_projection)
        write_string(history.writer, names[FROM_RECT_PROJECTION]);
    if (camera->rect_flip_y)
        write_string(history.writer, names[FROM_RECT_FLIP_Y]);
}

bool encode_camera(const SceneState *state, CallSink sink) {
    const SceneSettings *settings = &state->settings;
    const Camera *camera = &settings->camera;
    if (camera->has_rect && !encode_fov(camera->fov, sink))
        return false;
    MsgpackWriter writer = {0};
    const Key *keys = METHODS[METHOD_CAMERA].keys;
    write_notification_head(&writer, METHODS[METHOD_CAMERA].name);
    write_camera_keys(&writer, camera, 3);
    write_number(write_key(&writer, "aspect"), settings->aspect);
    write_key(&writer, "follow");
    if (settings->followed) {
        OpenMap follow = map_open(&writer, keys[CAMERA_FOLLOW].keys);
        write_text(map_add(follow, FOLLOW_ID), *settings->followed);
        write_number(map_add(follow, FOLLOW_INDEX), (double)settings->followed_row);
    } else {
        write_nil(&writer);
    }
    add_camera_history(map_open(write_key(&writer, "history"), keys[CAMERA_HISTORY].keys),
                       settings);
    return call_send(&writer, sink);
}

bool encode_state(const SceneState *state, CallSink sink) {
    bool ok = encode_settings(state, sink);
    for (size_t i = 0; ok && i < state->asset_count; i++)
        ok = encode_asset(&state->assets[i], sink);
    for (size_t i = 0; ok && i < state->object_count; i++)
        ok = encode_object(&state->objects[i], sink);
    return ok && encode_camera(state, sink);
}
