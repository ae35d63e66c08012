// The pointer over the panel: its tools, the timeline, the objects and the program's controls.
#include "server/ui/input/input_handlers.h"

#include <math.h>

static Name name_of(Text text) {
    Name name = {.size = (uint8_t)MIN(text.size, sizeof name.data)};
    if (name.size)
        memcpy(name.data, text.data, name.size);
    return name;
}

static void set_control(Turn *turn, double value) {
    Text id = name_text(&turn->viewer->widget_id);
    act(turn, (Action){.kind = ACTION_CONTROL, .id = id, .number = value});
}

void widget_drag(Turn *turn) {
    const Widget *widget = &turn->viewer->widget;
    double share = widget_share(widget, turn->input->x / turn->situation->panel->density);
    if (widget->kind == WIDGET_TIMELINE)
        act(turn, (Action){.kind = ACTION_SCRUB, .number = share});
    else if (widget->kind == WIDGET_SLIDER)
        set_control(turn, widget->min * (1 - share) + widget->max * share);
}

void widget_press(Turn *turn, const Widget *widget) {
    Viewer *viewer = turn->viewer;
    viewer->widget = *widget;
    viewer->widget_id = name_of(widget->id);
    viewer->widget.id = name_text(&viewer->widget_id);
    viewer->version++;
    // The knob stays under the pointer.
    viewer->was_playing = widget->kind == WIDGET_TIMELINE && turn->situation->playing;
    if (viewer->was_playing)
        act(turn, (Action){.kind = ACTION_PLAY, .on = false});
    widget_drag(turn);
}

static void use(Turn *turn, const Widget *widget) {
    Viewer *viewer = turn->viewer;
    switch (widget->kind) {
    case WIDGET_PLAY:
        act(turn, (Action){.kind = ACTION_TOGGLE_PLAY});
        break;
    case WIDGET_FIT:
        steer(turn, (Action){.kind = ACTION_FIT});
        break;
    case WIDGET_RESTORE:
        steer(turn, (Action){.kind = ACTION_RESTORE});
        break;
    case WIDGET_LEAD:
        steer(turn, (Action){.kind = ACTION_LEAD});
        break;
    case WIDGET_FOLLOW:
        steer(turn, (Action){.kind = ACTION_TOGGLE_FOLLOW});
        break;
    case WIDGET_SAVE:
        act(turn, (Action){.kind = ACTION_SAVE});
        break;
    case WIDGET_OBJECTS:
        viewer->objects_open = !viewer->objects_open;
        break;
    case WIDGET_HELP:
        toggle_help(viewer);
        break;
    case WIDGET_HEADING:
        viewer->controls_folded = !viewer->controls_folded;
        break;
    case WIDGET_OBJECT:
        act(turn, (Action){.kind = ACTION_HIDE, .id = widget->id, .on = widget->on});
        break;
    case WIDGET_CHOICE:
        viewer->open_choice = widget->on ? (Name){0} : viewer->widget_id;
        break;
    case WIDGET_OPTION:
        viewer->open_choice = (Name){0};
        set_control(turn, widget->number);
        break;
    case WIDGET_TOGGLE:
    case WIDGET_BUTTON:
        set_control(turn, widget->number);
        break;
    default:
        break;
    }
}

void widget_release(Turn *turn, bool released) {
    Viewer *viewer = turn->viewer;
    double density = turn->situation->panel->density;
    viewer->version++;
    if (viewer->was_playing)
        act(turn, (Action){.kind = ACTION_PLAY, .on = true});
    if (released &&
        widget_holds(&viewer->widget, turn->input->x / density, turn->input->y / density))
        use(turn, &viewer->widget);
}

void widget_scroll(Turn *turn, const Widget *widget) {
    const Scrolling *list = &turn->situation->panel->lists[widget->list];
    double delta = CLAMP(turn->input->delta, -100, 100);
    int first = list->first - (int)(delta > 0 ? ceil(delta) : floor(delta));
    turn->viewer->scroll[widget->list] = CLAMP(first, 0, list->last_first);
    turn->viewer->version++;
}
