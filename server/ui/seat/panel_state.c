#include "server/ui/seat/panel_state.h"

#include "server/live/hit_encoding.h"
#include "server/live/look_codec.h"
#include "server/methods/encoder/call_writer.h"
#include "server/scene/camera_fit.h"
#include "server/ui/inspect/readout.h"
#include "server/ui/overlay/color_legend.h"
#include "server/viewport/camera_controls.h"

enum { MAX_LISTED_OBJECTS = 1024 }; // the others are found by their ids
enum { SAMPLED_ROWS = 512 };

static const char *const ROLE_NAMES[] = {
    [ROLE_LEADER] = "leader", [ROLE_FOLLOWER] = "follower", [ROLE_FREE] = "free"};

static void write_number_if(MsgpackWriter *writer, bool present, double number) {
    if (present)
        write_number(writer, number);
    else
        write_nil(writer);
}

static void write_text_if(MsgpackWriter *writer, const Text *text) {
    if (text)
        write_text(writer, *text);
    else
        write_nil(writer);
}

static void write_control(MsgpackWriter *writer, const Control *control) {
    bool slider = control->type == CONTROL_SLIDER, choice = control->type == CONTROL_CHOICE;
    write_map(writer, 4 + 3 * slider + choice);
    write_text(write_key(writer, "id"), control->id);
    write_string(write_key(writer, "type"),
                 METHODS[METHOD_CONTROL].keys[CONTROL_TYPE].choices[control->type]);
    write_text(write_key(writer, "label"), control->label);
    write_control_value(write_key(writer, "value"), control);
    if (slider) {
        write_number(write_key(writer, "min"), control->min);
        write_number(write_key(writer, "max"), control->max);
        write_number_if(write_key(writer, "step"), control->step > 0, control->step);
    }
    if (choice)
        write_array(write_key(writer, "options"), (size_t)control->option_count);
    for (Text rest = control->options; rest.size;)
        write_text(writer, options_take(&rest));
}

static void write_timeline(MsgpackWriter *writer, const Timeline *timeline, const Text *label) {
    bool recorded = timeline->kind == TIMELINE_IS_RECORDED;
    if (timeline->kind == TIMELINE_IS_ABSENT) {
        write_nil(writer);
        return;
    }
    const bool of_history = timeline->kind == TIMELINE_IS_HISTORY;
    write_map(writer, 6 + 2 * of_history);
    if (of_history) {
        write_int(write_key(writer, "first"), (int64_t)timeline->first);
        write_bool(write_key(writer, "live"), timeline->present);
    }
    write_int(write_key(writer, "steps"), (int64_t)timeline->steps);
    write_step(write_key(writer, "step"), (uint64_t)(timeline->step + 1));
    write_number_if(write_key(writer, "rate"), timeline->rate != 0, timeline->rate);
    write_number_if(write_key(writer, "time"), recorded, timeline->time);
    write_number_if(write_key(writer, "duration"), recorded, timeline->duration);
    write_text_if(write_key(writer, "label"), label);
}

static bool contains(Text text, Text part) {
    for (size_t at = 0; at + part.size <= text.size; at++)
        if (text_starts_with((Text){text.data + at, text.size - at}, part))
            return true;
    return false;
}

// Those whose ids have the text that the user is looking for. Returns how many more there are.
static size_t write_objects(MsgpackWriter *writer, const Seat *seat) {
    const Scene *scene = seat_scene(seat);
    const Text sought = id_copy_text(&seat->ui.sought);
    const Text *ids[MAX_LISTED_OBJECTS];
    size_t count = 0;
    for (const ListNode *link = scene->nodes.next; link != &scene->nodes; link = link->next) {
        if (!sought.size && count == MAX_LISTED_OBJECTS) {
            count = scene->node_ids.count;
            break;
        }
        const Text *id = CONTAINER(link, Node, order)->sprites->id;
        if (contains(*id, sought) && count++ < MAX_LISTED_OBJECTS)
            ids[count - 1] = id;
    }
    const size_t listed = MIN(count, MAX_LISTED_OBJECTS);
    write_array(writer, listed);
    for (size_t i = 0; i < listed; i++) {
        write_map(writer, 2);
        write_text(write_key(writer, "id"), *ids[i]);
        write_bool(write_key(writer, "hidden"),
                   look_hides(seat->participant.viewport.look, *ids[i]));
    }
    return count - listed;
}

static void write_readout(MsgpackWriter *writer, const Readout *readout) {
    write_array(writer, (size_t)readout->count);
    for (int i = 0; i < readout->count; i++) {
        write_array(writer, 2);
        write_text(writer, readout->lines[i].name);
        write_text(writer, readout->lines[i].value);
    }
}

static void write_inspection(MsgpackWriter *writer, const Inspection *inspection,
                             const ViewSettings *view) {
    Readout readout;
    write_map(writer, 4);
    write_array(write_key(writer, "marks"), (size_t)inspection->mark_count);
    for (int i = 0; i < inspection->mark_count; i++) {
        const Mark *mark = &inspection->marks[i];
        read_out_row(&readout, mark->sprites, mark->index, mark->position);
        write_map(writer, 3);
        write_text(write_key(writer, "id"), *mark->row.id);
        write_number_if(write_key(writer, "index"), mark->sprites, (double)mark->index);
        write_readout(write_key(writer, "lines"), &readout);
    }
    read_out_measures(&readout, inspection, view);
    write_readout(write_key(writer, "measures"), &readout);
    write_bool(write_key(writer, "tracks"), inspection->tracks);
    write_int(write_key(writer, "selected"), (int64_t)inspection->selected);
}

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

// What a page offers for the look of the object that its user has opened, and for a slice. Nil if
// they have opened none.
static void write_look_choices(MsgpackWriter *writer, const Seat *seat) {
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

void write_panel(MsgpackWriter *writer, Seat *seat) {
    const LiveScene *live = seat->registry->live;
    const SceneSettings *settings = &live->scene.settings;
    Timeline timeline = seat_timeline(seat);
    Control control;
    seat_refresh(seat);
    write_map(writer, 17);
    write_array(write_key(writer, "controls"), controls_count(settings->controls));
    for (size_t offset = 0; controls_next(settings->controls, &offset, &control);)
        write_control(writer, &control);
    write_timeline(write_key(writer, "timeline"), &timeline, seat_scene(seat)->settings.step_label);
    write_bool(write_key(writer, "playing"), timeline.playing);
    write_bool(write_key(writer, "steered"), seat_registry_has_program(seat->registry));
    const size_t unlisted = write_objects(write_key(writer, "objects"), seat);
    write_int(write_key(writer, "unlisted"), (int64_t)unlisted);
    const Viewport *viewport = &seat->participant.viewport;
    const Camera *camera = viewport->detached ? &viewport->own.camera : &settings->camera;
    write_bool(write_key(writer, "inspects"), !seat->only_watches);
    write_look(write_key(writer, "look"), viewport->look);
    write_number_if(write_key(writer, "up"), !camera->has_rect, camera_up_axis(camera));
    write_color(write_key(writer, "background"), settings->view_settings.background);
    write_look_choices(write_key(writer, "choices"), seat);
    write_inspection(write_key(writer, "inspection"), &seat->inspection,
                     &seat_scene(seat)->settings.view_settings);
    write_text_if(write_key(writer, "title"), settings->view_settings.title);
    write_bool(write_key(writer, "navigation"), settings->view_settings.navigation);
    write_bool(write_key(writer, "keys_taken"), events_have_subscriber(live->events, EVENT_KEY));
    write_int(write_key(writer, "people"), (int64_t)live->participants.count);
    write_string(write_key(writer, "role"),
                 ROLE_NAMES[participant_role(&live->participants, &seat->participant)]);
}
