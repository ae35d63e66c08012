// The pointer over the panel: its tools, the timeline, the objects and the program's controls.
#include "server/ui/input/input_handlers.h"

#include <math.h>

static void set_control(InputHandler *handler, double value) {
    Text id = id_copy_text(&handler->ui->widget_id);
    emit_action(handler, (Action){.kind = ACTION_CONTROL, .id = id, .number = value});
}

void widget_drag(InputHandler *handler) {
    const Widget *widget = &handler->ui->widget;
    double fraction = widget_fraction(widget, handler->input->x / handler->panel->pixel_ratio);
    if (widget->kind == WIDGET_TIMELINE)
        emit_action(handler, (Action){.kind = ACTION_SCRUB, .number = fraction});
    else if (widget->kind == WIDGET_CHARTS)
        emit_action(handler,
                    (Action){.kind = ACTION_CHART, .x = handler->input->x, .y = handler->input->y});
    else if (widget->kind == WIDGET_SLIDER)
        set_control(handler, widget->min * (1 - fraction) + widget->max * fraction);
}

void widget_press(InputHandler *handler, const Widget *widget) {
    UiState *ui = handler->ui;
    ui->widget = *widget;
    ui->widget_id = id_copy(widget->id);
    ui->widget.id = id_copy_text(&ui->widget_id);
    ui->version++;
    // The knob stays under the pointer.
    ui->was_playing = widget->kind == WIDGET_TIMELINE && handler->playing;
    if (ui->was_playing)
        emit_action(handler, (Action){.kind = ACTION_PLAY, .on = false});
    widget_drag(handler);
}

static void activate_widget(InputHandler *handler, const Widget *widget) {
    static const ActionKind TOOL_ACTIONS[] = {
        [WIDGET_PLAY] = ACTION_TOGGLE_PLAY,     [WIDGET_FIT] = ACTION_FIT,
        [WIDGET_RESTORE] = ACTION_RESTORE,      [WIDGET_LEAD] = ACTION_LEAD,
        [WIDGET_FOLLOW] = ACTION_TOGGLE_FOLLOW, [WIDGET_SAVE] = ACTION_SAVE};
    UiState *ui = handler->ui;
    switch (widget->kind) {
    case WIDGET_PLAY:
    case WIDGET_FIT:
    case WIDGET_RESTORE:
    case WIDGET_LEAD:
    case WIDGET_FOLLOW:
    case WIDGET_SAVE:
        emit_action(handler, (Action){.kind = TOOL_ACTIONS[widget->kind]});
        break;
    case WIDGET_OBJECTS:
        ui->objects_open = !ui->objects_open;
        break;
    case WIDGET_HELP:
        ui->help = !ui->help;
        break;
    case WIDGET_HEADING:
        ui->controls_folded = !ui->controls_folded;
        break;
    case WIDGET_OBJECT:
        emit_action(handler, (Action){.kind = ACTION_HIDE, .id = widget->id, .on = widget->on});
        break;
    case WIDGET_CHOICE:
        ui->open_choice = widget->on ? (IdCopy){0} : ui->widget_id;
        break;
    case WIDGET_OPTION:
        ui->open_choice = (IdCopy){0};
        set_control(handler, widget->number);
        break;
    case WIDGET_TOGGLE:
    case WIDGET_BUTTON:
        set_control(handler, widget->number);
        break;
    default:
        break;
    }
}

void widget_release(InputHandler *handler, bool released) {
    UiState *ui = handler->ui;
    double pixel_ratio = handler->panel->pixel_ratio;
    ui->version++;
    if (ui->was_playing)
        emit_action(handler, (Action){.kind = ACTION_PLAY, .on = true});
    if (released &&
        widget_holds(&ui->widget, handler->input->x / pixel_ratio, handler->input->y / pixel_ratio))
        activate_widget(handler, &ui->widget);
}

void widget_scroll(InputHandler *handler, const Widget *widget) {
    const ScrollRange *list = &handler->panel->lists[widget->list];
    double delta = CLAMP(handler->input->delta, -100, 100);
    int first = list->first - (int)(delta > 0 ? ceil(delta) : floor(delta));
    handler->ui->scroll[widget->list] = CLAMP(first, 0, list->last_first);
    handler->ui->version++;
}
