#include "server/ui/seat/panel_state.h"

#include "server/live/hit_encoding.h"
#include "server/live/look_codec.h"
#include "server/ui/inspect/readout.h"
#include "server/ui/seat/look_choices.h"
#include "server/viewport/camera_controls.h"

enum { MAX_LISTED_OBJECTS = 1024 }; // the others are found by their ids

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

static void write_line(void *map, Text name, Text value) {
    MsgpackWriter *writer = map;
    write_array(writer, 2);
    write_text(writer, name);
    write_text(writer, value);
}

static void count_line(void *count, Text name, Text value) {
    (void)name, (void)value;
    ++*(size_t *)count;
}

static void write_mark(MsgpackWriter *writer, const Mark *mark) {
    size_t count = 0;
    write_map(writer, 3);
    write_text(write_key(writer, "id"), *mark->row.id);
    write_number_if(write_key(writer, "index"), mark->sprites, (double)mark->index);
    if (mark->sprites)
        read_out_row(mark->sprites, mark->index, mark->position, (LineSink){count_line, &count});
    write_array(write_key(writer, "lines"), count);
    if (mark->sprites)
        read_out_row(mark->sprites, mark->index, mark->position, (LineSink){write_line, writer});
}

static void write_inspection(MsgpackWriter *writer, const Inspection *inspection,
                             const ViewSettings *view) {
    size_t count = 0;
    write_map(writer, 4);
    write_array(write_key(writer, "marks"), (size_t)inspection->mark_count);
    for (int i = 0; i < inspection->mark_count; i++)
        write_mark(writer, &inspection->marks[i]);
    read_out_measures(inspection, view, (LineSink){count_line, &count});
    write_array(write_key(writer, "measures"), count);
    read_out_measures(inspection, view, (LineSink){write_line, writer});
    write_bool(write_key(writer, "tracks"), inspection->tracks);
    write_int(write_key(writer, "selected"), (int64_t)inspection->selected);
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
