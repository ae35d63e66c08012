// The key bindings. ui/overlay/overlay_draw.c lists them for the user.
#include "server/ui/input/input_handlers.h"

enum {
    REPEATS = 1,     // it acts again while it is held
    WINDOW_ONLY = 2, // no call may make a file, or take the screen
    INSPECTS = 4,
    AT_POINTER = 8, // or without one, in the middle
};

#define KEY_ZOOM 0.85

static const struct {
    const char *key;
    Action action;
    unsigned flags;
} BINDINGS[] = {
    {"f", {.kind = ACTION_FIT}, 0},
    {"r", {.kind = ACTION_RESTORE}, 0},
    {"x", {.kind = ACTION_LOOK, .number = 0}, 0},
    {"y", {.kind = ACTION_LOOK, .number = 1}, 0},
    {"z", {.kind = ACTION_LOOK, .number = 2}, 0},
    {"u", {.kind = ACTION_UP, .number = -1}, 0},
    {"+", {.kind = ACTION_ZOOM, .number = KEY_ZOOM}, REPEATS | AT_POINTER},
    {"=", {.kind = ACTION_ZOOM, .number = KEY_ZOOM}, REPEATS | AT_POINTER},
    {"-", {.kind = ACTION_ZOOM, .number = 1 / KEY_ZOOM}, REPEATS | AT_POINTER},
    {"m", {.kind = ACTION_MARK}, INSPECTS | AT_POINTER},
    {"g", {.kind = ACTION_TOGGLE_TRACK}, INSPECTS},
    {"escape", {.kind = ACTION_UNMARK}, INSPECTS},
    {"a", {.kind = ACTION_SELECT}, INSPECTS},
    {"l", {.kind = ACTION_LEAD}, 0},
    {"k", {.kind = ACTION_TOGGLE_FOLLOW}, 0},
    {"space", {.kind = ACTION_TOGGLE_PLAY}, 0},
    {"left", {.kind = ACTION_STEP, .number = -1}, REPEATS},
    {"right", {.kind = ACTION_STEP, .number = 1}, REPEATS},
    {"home", {.kind = ACTION_SCRUB, .number = 0}, 0},
    {"end", {.kind = ACTION_SCRUB, .number = 1}, 0},
    {"up", {.kind = ACTION_SPEED, .number = 2}, 0},
    {"down", {.kind = ACTION_SPEED, .number = 0.5}, 0},
    {"s", {.kind = ACTION_SAVE}, WINDOW_ONLY},
    {"e", {.kind = ACTION_SAVE_CSV}, WINDOW_ONLY},
    {"c", {.kind = ACTION_COPY_PYTHON}, WINDOW_ONLY},
    {"f11", {.kind = ACTION_FULL_SCREEN}, WINDOW_ONLY},
};

static KeyName *find_held(UiState *ui, const char *name) {
    for (int i = 0; i < MAX_HELD_KEYS; i++)
        if (!strcmp(ui->held[i].text, name))
            return &ui->held[i];
    return NULL;
}

static void note_held(UiState *ui, const KeyName *key, bool down) {
    KeyName *place = find_held(ui, key->text);
    place = place ? place : find_held(ui, "");
    if (place)
        *place = down ? *key : (KeyName){""};
}

bool ui_state_held_key(const UiState *ui, Input *release) {
    for (int i = 0; i < MAX_HELD_KEYS; i++)
        if (*ui->held[i].text) {
            *release = (Input){.type = KEYBOARD_UP, .key = ui->held[i]};
            return true;
        }
    return false;
}

// Shift and an arrow do what a short drag would.
static bool nudge_camera(InputHandler *handler, Text key) {
    const Input *input = handler->input;
    const double pixels = input->height / 36.0;
    const Action action = {.kind = handler->flat || input->modifiers & MODIFIER_ALT ? ACTION_PAN
                                                                                    : ACTION_ORBIT,
                           .x = pixels * (text_is(key, "right") - text_is(key, "left")),
                           .y = pixels * (text_is(key, "down") - text_is(key, "up"))};
    const bool nudges = input->modifiers & MODIFIER_SHIFT && (action.x != 0 || action.y != 0);
    if (nudges)
        emit_action(handler, action);
    return nudges;
}

static void emit_bound_action(InputHandler *handler, Action action, unsigned flags) {
    UiState *ui = handler->ui;
    const Input *input = handler->input;
    if (flags & AT_POINTER) {
        action.x =
            ui->pointing ? ui->pointer.x * input->width / ui->pointer.width : input->width / 2.0;
        action.y =
            ui->pointing ? ui->pointer.y * input->height / ui->pointer.height : input->height / 2.0;
    }
    if (action.kind == ACTION_SELECT)
        outline_rectangle(ui, 0, 0, input->width, input->height);
    if (action.kind == ACTION_COPY_PYTHON && input->modifiers & MODIFIER_SHIFT)
        action.kind = ACTION_COPY_COMMAND;
    emit_action(handler, action);
}

static void run_key_binding(InputHandler *handler, Text key, bool repeat) {
    UiState *ui = handler->ui;
    if (nudge_camera(handler, key))
        return;
    if (!repeat &&
        (text_is(key, "h") || text_is(key, "?") || (text_is(key, "escape") && ui->help))) {
        ui->help = !ui->help;
        ui->version++;
        return;
    }
    if (!repeat && text_is(key, "o") && handler->at_window) {
        ui->objects_open = !ui->objects_open;
        ui->version++;
    }
    unsigned barred = (handler->at_window ? 0 : WINDOW_ONLY) | (handler->inspects ? 0 : INSPECTS);
    for (size_t i = 0; i < COUNT_OF(BINDINGS); i++)
        if (text_is(key, BINDINGS[i].key) && !(BINDINGS[i].flags & barred) &&
            (!handler->is_game || BINDINGS[i].flags & WINDOW_ONLY) &&
            (!repeat || BINDINGS[i].flags & REPEATS))
            emit_bound_action(handler, BINDINGS[i].action, BINDINGS[i].flags);
}

void handle_key(InputHandler *handler) {
    const Input *input = handler->input;
    bool down = input->type == KEYBOARD_DOWN;
    note_held(handler->ui, &input->key, down);
    emit_action(handler, (Action){.kind = down ? ACTION_KEY : ACTION_KEY_UP});
    // While a client takes keys, the plain ones are its own.
    if (down && (!handler->key_subscribed || input->modifiers & MODIFIER_CTRL))
        run_key_binding(handler, text_of(input->key.text), input->repeat);
}
