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

static void click(Turn *turn) {
    Viewer *viewer = turn->viewer;
    const Input *input = turn->input;
    const Situation *situation = turn->situation;
    // A client that takes clicks, as a game does, keeps its view still under them.
    bool twice = input->button == BUTTON_LEFT && viewer->click.button == BUTTON_LEFT &&
                 is_near(input, &viewer->click) &&
                 situation->now - viewer->click_time < DOUBLE_CLICK_SECONDS &&
                 situation->navigation && !(situation->clicks_heard && situation->flat);
    viewer->click = *input;
    viewer->click_time = twice ? 0 : situation->now;
    Action action = at(ACTION_CLICK, input);
    action.on = twice;
    if (situation->clicks_heard || twice)
        act(turn, action);
}

static void drag(Turn *turn, const Input *from) {
    const Input *input = turn->input, *press = &turn->viewer->press;
    if (input->x == from->x && input->y == from->y)
        return;
    bool pans =
        turn->situation->flat || press->button != BUTTON_LEFT || press->modifiers & MODIFIER_SHIFT;
    if (input->type != POINTER_UP)
        act(turn, at(ACTION_DRAG_MOVE, input));
    steer(turn, (Action){.kind = pans ? ACTION_PAN : ACTION_ORBIT,
                         .x = input->x - from->x,
                         .y = input->y - from->y});
}

static void move(Turn *turn) {
    Viewer *viewer = turn->viewer;
    const Input *press = &viewer->press, *from = &viewer->pointer;
    if (viewer->gesture == GESTURE_PRESS && !is_near(turn->input, press)) {
        bool selects = turn->situation->selections_heard && press->button == BUTTON_LEFT &&
                       press->modifiers & MODIFIER_CTRL;
        viewer->gesture = selects ? GESTURE_SELECT : GESTURE_DRAG;
        from = press;
        if (!selects)
            act(turn, at(ACTION_DRAG_START, press));
    }
    if (viewer->gesture == GESTURE_DRAG)
        drag(turn, from);
    else if (viewer->gesture == GESTURE_WIDGET)
        widget_drag(turn);
    viewer->version += viewer->gesture == GESTURE_SELECT;
}

// Unless the button was `released`, nothing comes of the gesture.
static void end_gesture(Turn *turn, bool released) {
    Viewer *viewer = turn->viewer;
    if (viewer->gesture == GESTURE_PRESS && released)
        click(turn);
    else if (viewer->gesture == GESTURE_DRAG)
        act(turn, at(ACTION_DRAG_END, released ? turn->input : &viewer->pointer));
    else if (viewer->gesture == GESTURE_SELECT && released)
        act(turn, at(ACTION_SELECT, turn->input));
    else if (viewer->gesture == GESTURE_WIDGET)
        widget_release(turn, released);
    viewer->version += viewer->gesture == GESTURE_SELECT;
    viewer->gesture = GESTURE_NONE;
}

static void press(Turn *turn, const Widget *widget) {
    Viewer *viewer = turn->viewer;
    if (viewer->gesture != GESTURE_NONE && turn->input->button != viewer->press.button)
        return; // the first button keeps the gesture
    end_gesture(turn, false);
    viewer->press = *turn->input;
    viewer->gesture = GESTURE_PRESS;
    if (widget && turn->input->button == BUTTON_LEFT) {
        viewer->gesture = GESTURE_WIDGET;
        widget_press(turn, widget);
    }
}

static void wheel(Turn *turn, const Widget *widget) {
    Action zoom = at(ACTION_ZOOM, turn->input);
    zoom.number = pow(ZOOM_PER_NOTCH, CLAMP(turn->input->delta, -100, 100));
    if (widget && widget->list != LIST_KIND_NONE)
        widget_scroll(turn, widget);
    else
        steer(turn, zoom);
}

void take_pointer(Turn *turn) {
    Viewer *viewer = turn->viewer;
    const Input *input = turn->input;
    const Widget *widget = panel_find(turn->situation->panel, input->x, input->y);
    bool gone = input->type == POINTER_EXIT || input->type == POINTER_CANCEL;
    if (input->type == POINTER_DOWN)
        press(turn, widget);
    else if (input->type == POINTER_WHEEL)
        wheel(turn, widget);
    else if (!gone)
        move(turn);
    if (input->type == POINTER_CANCEL ||
        (input->type == POINTER_UP && input->button == viewer->press.button))
        end_gesture(turn, input->type == POINTER_UP);
    if (!gone)
        viewer->pointer = *input;
    viewer->pointing =
        !gone && !widget && (viewer->gesture == GESTURE_NONE || viewer->gesture == GESTURE_PRESS);
}
