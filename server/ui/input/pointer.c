// The pointer over the scene: dragging, zooming, selecting and clicks.
#include "server/ui/input/input_handlers.h"

#include <math.h>

#define CLICK_PIXELS 4
#define DOUBLE_CLICK_SECONDS 0.4
#define ZOOM_PER_NOTCH 0.85

static bool is_near(const Input *a, const Input *b) {
    return hypot(a->x - b->x, a->y - b->y) <= CLICK_PIXELS;
}

static Action at(ActionKind kind, const Input *input) {
    return (Action){.kind = kind, .x = input->x, .y = input->y};
}

static void click(InputHandler *handler) {
    UiState *ui = handler->ui;
    const Input *input = handler->input;
    if (handler->on_swatch && input->button == BUTTON_LEFT) {
        emit_action(handler, at(ACTION_SWATCH, input));
        return;
    }
    // A client that takes clicks, as a game does, keeps its view still and unmarked under them.
    const bool takes_clicks = !handler->navigation || (handler->click_subscribed && handler->flat);
    bool twice = input->button == BUTTON_LEFT && ui->click.button == BUTTON_LEFT &&
                 is_near(input, &ui->click) &&
                 handler->now - ui->click_time < DOUBLE_CLICK_SECONDS && !takes_clicks;
    ui->click = *input;
    ui->click_time = twice ? 0 : handler->now;
    Action action = at(ACTION_CLICK, input);
    action.on = twice;
    action.number = handler->inspects && !takes_clicks && input->button == BUTTON_LEFT;
    if (handler->click_subscribed || twice || action.number != 0)
        emit_action(handler, action);
}

static void drag(InputHandler *handler, const Input *from) {
    const Input *input = handler->input;
    if (input->x == from->x && input->y == from->y)
        return;
    const bool pans = handler->flat || handler->ui->pans;
    if (input->type != POINTER_UP)
        emit_action(handler, at(ACTION_DRAG_MOVE, input));
    emit_action(handler, (Action){.kind = pans ? ACTION_PAN : ACTION_ORBIT,
                                  .x = input->x - from->x,
                                  .y = input->y - from->y});
}

// When it is full, every other corner goes.
static void outline_add(UiState *ui, double x, double y) {
    if (ui->outline_count == MAX_OUTLINE) {
        ui->outline_count /= 2;
        for (size_t i = 1; i < ui->outline_count; i++)
            memcpy(ui->outline[i], ui->outline[2 * i], sizeof *ui->outline);
    }
    ui->outline[ui->outline_count][0] = (float)x;
    ui->outline[ui->outline_count++][1] = (float)y;
}

void outline_rectangle(UiState *ui, double x0, double y0, double x1, double y1) {
    ui->outline_count = 0;
    for (int i = 0; i < 4; i++)
        outline_add(ui, i == 1 || i == 2 ? x1 : x0, i < 2 ? y0 : y1);
}

// With Shift it is a lasso.
static void extend_outline(UiState *ui, const Input *input) {
    if (!(ui->press.modifiers & MODIFIER_SHIFT)) {
        outline_rectangle(ui, ui->press.x, ui->press.y, input->x, input->y);
        return;
    }
    if (!ui->outline_count)
        outline_add(ui, ui->press.x, ui->press.y);
    const float *last = ui->outline[ui->outline_count - 1];
    if (hypot(input->x - last[0], input->y - last[1]) > CLICK_PIXELS)
        outline_add(ui, input->x, input->y);
}

static void move(InputHandler *handler) {
    UiState *ui = handler->ui;
    const Input *press = &ui->press, *from = &ui->pointer;
    if (ui->gesture == GESTURE_PRESS && !is_near(handler->input, press)) {
        bool selects = (handler->select_subscribed || handler->inspects) &&
                       press->button == BUTTON_LEFT && press->modifiers & MODIFIER_CTRL;
        ui->gesture = selects ? GESTURE_SELECT : GESTURE_DRAG;
        ui->outline_count = 0;
        from = press;
        if (!selects)
            emit_action(handler, at(ACTION_DRAG_START, press));
    }
    if (ui->gesture == GESTURE_DRAG)
        drag(handler, from);
    else if (ui->gesture == GESTURE_WIDGET)
        widget_drag(handler);
    else if (ui->gesture == GESTURE_SELECT)
        extend_outline(ui, handler->input);
    ui->version += ui->gesture == GESTURE_SELECT;
}

// Unless the button was `released`, nothing comes of the gesture.
static void end_gesture(InputHandler *handler, bool released) {
    UiState *ui = handler->ui;
    if (ui->gesture == GESTURE_PRESS && released)
        click(handler);
    else if (ui->gesture == GESTURE_DRAG)
        emit_action(handler, at(ACTION_DRAG_END, released ? handler->input : &ui->pointer));
    else if (ui->gesture == GESTURE_SELECT && released)
        emit_action(handler, at(ACTION_SELECT, handler->input));
    else if (ui->gesture == GESTURE_WIDGET)
        widget_release(handler, released);
    ui->version += ui->gesture == GESTURE_SELECT;
    ui->gesture = GESTURE_NONE;
}

static void press(InputHandler *handler, const Widget *widget) {
    UiState *ui = handler->ui;
    if (ui->gesture != GESTURE_NONE && handler->input->button != ui->press.button)
        return; // the first button keeps the gesture
    end_gesture(handler, false);
    ui->press = *handler->input;
    ui->gesture = GESTURE_PRESS;
    ui->pans = ui->press.button != BUTTON_LEFT || ui->press.modifiers & MODIFIER_SHIFT ||
               (handler->face_on && !(ui->press.modifiers & MODIFIER_ALT));
    if (widget && handler->input->button == BUTTON_LEFT) {
        ui->gesture = GESTURE_WIDGET;
        widget_press(handler, widget);
    }
}

static void wheel(InputHandler *handler, const Widget *widget) {
    Action zoom = at(ACTION_ZOOM, handler->input);
    zoom.number = pow(ZOOM_PER_NOTCH, CLAMP(handler->input->delta, -100, 100));
    if (widget && widget->list != LIST_KIND_NONE)
        widget_scroll(handler, widget);
    else
        emit_action(handler, zoom);
}

void handle_pointer(InputHandler *handler) {
    UiState *ui = handler->ui;
    const Input *input = handler->input;
    const Widget *widget = panel_find(handler->panel, input->x, input->y);
    bool gone = input->type == POINTER_EXIT || input->type == POINTER_CANCEL;
    if (input->type == POINTER_DOWN)
        press(handler, widget);
    else if (input->type == POINTER_WHEEL)
        wheel(handler, widget);
    else if (!gone)
        move(handler);
    if (input->type == POINTER_CANCEL ||
        (input->type == POINTER_UP && input->button == ui->press.button))
        end_gesture(handler, input->type == POINTER_UP);
    if (!gone)
        ui->pointer = *input;
    ui->pointing =
        !gone && !widget && (ui->gesture == GESTURE_NONE || ui->gesture == GESTURE_PRESS);
}
