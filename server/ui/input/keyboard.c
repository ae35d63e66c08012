// The viewer's keys. ui/overlay/overlay.c lists them for the person.
#include "server/ui/input/input_handlers.h"

enum {
    STEERS = 1,      // it moves the camera
    REPEATS = 2,     // it acts again while it is held
    WINDOW_ONLY = 4, // no call may make a file, or take the screen
};

static const struct {
    const char *key;
    Action action;
    unsigned flags;
} BINDINGS[] = {
    {"f", {.kind = ACTION_FIT}, STEERS},
    {"r", {.kind = ACTION_RESTORE}, STEERS},
    {"x", {.kind = ACTION_LOOK, .number = 0}, STEERS},
    {"y", {.kind = ACTION_LOOK, .number = 1}, STEERS},
    {"z", {.kind = ACTION_LOOK, .number = 2}, STEERS},
    {"l", {.kind = ACTION_LEAD}, STEERS},
    {"k", {.kind = ACTION_TOGGLE_FOLLOW}, STEERS},
    {"space", {.kind = ACTION_TOGGLE_PLAY}, 0},
    {"left", {.kind = ACTION_STEP, .number = -1}, REPEATS},
    {"right", {.kind = ACTION_STEP, .number = 1}, REPEATS},
    {"home", {.kind = ACTION_SCRUB, .number = 0}, 0},
    {"end", {.kind = ACTION_SCRUB, .number = 1}, 0},
    {"up", {.kind = ACTION_SPEED, .number = 2}, 0},
    {"down", {.kind = ACTION_SPEED, .number = 0.5}, 0},
    {"s", {.kind = ACTION_SAVE}, WINDOW_ONLY},
    {"f11", {.kind = ACTION_FULL_SCREEN}, WINDOW_ONLY},
};

void toggle_help(Viewer *viewer) {
    viewer->help = !viewer->help;
    viewer->version++;
}

static KeyName *find_held(Viewer *viewer, const char *name) {
    for (int i = 0; i < MOST_HELD_KEYS; i++)
        if (!strcmp(viewer->held[i].text, name))
            return &viewer->held[i];
    return NULL;
}

static void note_held(Viewer *viewer, const KeyName *key, bool down) {
    KeyName *place = find_held(viewer, key->text);
    place = place ? place : find_held(viewer, "");
    if (place)
        *place = down ? *key : (KeyName){""};
}

static void take_own_key(Turn *turn, Text key, bool repeat) {
    Viewer *viewer = turn->viewer;
    if (!repeat &&
        (text_is(key, "h") || text_is(key, "?") || (text_is(key, "escape") && viewer->help)))
        toggle_help(viewer);
    if (!repeat && text_is(key, "o") && turn->situation->at_window) {
        viewer->objects_open = !viewer->objects_open;
        viewer->version++;
    }
    unsigned barred =
        (turn->situation->navigation ? 0 : STEERS) | (turn->situation->at_window ? 0 : WINDOW_ONLY);
    for (size_t i = 0; i < COUNT_OF(BINDINGS); i++)
        if (text_is(key, BINDINGS[i].key) && !(BINDINGS[i].flags & barred) &&
            (!repeat || BINDINGS[i].flags & REPEATS))
            act(turn, BINDINGS[i].action);
}

void take_key(Turn *turn) {
    const Input *input = turn->input;
    bool down = input->type == KEYBOARD_DOWN;
    note_held(turn->viewer, &input->key, down);
    act(turn, (Action){.kind = down ? ACTION_KEY : ACTION_KEY_UP});
    // While a client takes keys, the plain ones are its own.
    if (down && (!turn->situation->keys_heard || input->modifiers & MODIFIER_CTRL))
        take_own_key(turn, text_of(input->key.text), input->repeat);
}
