// `input` and `playback`.
#include "server/asks/questions.h"

#include "server/live/camera.h"
#include "server/live/hits.h"
#include "server/live/timeline.h"
#include "server/methods/changes.h"
#include "server/seats/act.h"
#include "server/seats/unseen.h"

static bool is_given(Ask *ask, int key) {
    const Key *keys = METHODS[METHOD_INPUT].keys;
    return arg_given(&ask_args(ask)[key]) ||
           INVALID(ask_error(ask), "%s: required with type \"%s\", but missing", keys[key].name,
                   keys[INPUT_TYPE].choices[arg_int(&ask_args(ask)[INPUT_TYPE])]);
}

static double number_or(const Arg *arg, double otherwise) {
    return arg_given(arg) ? arg->number[0] : otherwise;
}

// A seek is done a little at a time, so that other clients go on. The world is the task.
static bool has_arrived(Ask *ask) {
    Player *player = ((World *)ask->task)->player;
    bool gone = connection_abandoned(ask->connection);
    if (player && gone && ask->message.request)
        player_abandon_seek(player);
    return !player || !player_seeking(player) || gone;
}

static void input_control(Ask *ask, World *world) {
    const Arg *id = &ask_args(ask)[INPUT_ID], *value = &ask_args(ask)[INPUT_VALUE];
    Control control;
    if (!is_given(ask, INPUT_ID))
        return;
    if (!controls_find(world->scene.stage.controls, id->text, &control)) {
        error_set(ask_error(ask), ERROR_NOT_FOUND, "id: there is no control \"%s\"",
                  text_show(id->text).text);
        return;
    }
    const msgpack_object *given = arg_given(value) ? value->value : &(msgpack_object){0};
    if ((control.type == CONTROL_BUTTON && !arg_given(value)) ||
        control_read_value(&control, given, ask_error(ask)))
        world_set_control(world, control, ask_error(ask));
}

static void input_seek(Ask *ask, World *world, Link *waiters) {
    const Arg *args = ask_args(ask), *playing = &args[INPUT_PLAYING];
    const Arg *step = &args[INPUT_STEP], *time = &args[INPUT_TIME];
    Seek seek = arg_given(playing) ? seek_playing(world, arg_int(playing)) : SEEK_NOTHING;
    if (arg_given(step) || arg_given(time)) {
        seek.step = number_or(step, NAN);
        seek.time = number_or(time, NAN);
    }
    seek.rate = number_or(&args[INPUT_RATE], NAN);
    ask->task = world;
    if (arg_given(step) && arg_given(time))
        error_set(ask_error(ask), ERROR_INVALID_ARGUMENT, "step: expected time or step, got both");
    else if (timeline_seek(world, seek, ask_error(ask)))
        ask_wait_until(ask, waiters, has_arrived, NULL);
}

static void input_hide(Ask *ask, Seat *seat, bool hidden) {
    Text id = ask_args(ask)[INPUT_ID].text;
    if (is_given(ask, INPUT_ID) &&
        (!hidden || find_node(&seat->hall->world->scene, "id", id, ask_error(ask))) &&
        !viewer_hide(&seat->viewer, id, hidden))
        error_set_no_memory(ask_error(ask));
}

static bool read_key(Ask *ask, Input *input) {
    Text key = ask_args(ask)[INPUT_KEY].text;
    if (!is_given(ask, INPUT_KEY))
        return false;
    if (!key.size || !*key.data)
        return INVALID(ask_error(ask), "key: expected a key's name, got an empty text");
    memcpy(input->key.text, key.data, key.size);
    return true;
}

_Static_assert(MODIFIER_SHIFT == 1 << HELD_SHIFT && MODIFIER_CTRL == 1 << HELD_CTRL &&
                   MODIFIER_ALT == 1 << HELD_ALT && MODIFIER_SUPER == 1 << HELD_SUPER,
               "the window's modifiers are the protocol's");
_Static_assert((int)BUTTON_LEFT == MOUSE_LEFT && (int)BUTTON_MIDDLE == MOUSE_MIDDLE &&
                   (int)BUTTON_RIGHT == MOUSE_RIGHT,
               "the window's buttons are the protocol's");

static void input_device(Ask *ask, Seat *seat, const Showing *named, int width, int height) {
    static const InputType TYPES[] = {
        [INPUT_IS_MOVE] = POINTER_MOVE,    [INPUT_IS_DOWN] = POINTER_DOWN,
        [INPUT_IS_UP] = POINTER_UP,        [INPUT_IS_WHEEL] = POINTER_WHEEL,
        [INPUT_IS_LEAVE] = POINTER_CANCEL, [INPUT_IS_KEY] = KEYBOARD_DOWN,
        [INPUT_IS_KEY_UP] = KEYBOARD_UP};
    const Arg *args = ask_args(ask);
    const Input *last = &seat->viewer.pointer; // it starts in the middle
    Input input = {.type = TYPES[arg_int(&args[INPUT_TYPE])],
                   .x = number_or(&args[INPUT_X], last->width ? last->x : width / 2.0),
                   .y = number_or(&args[INPUT_Y], last->width ? last->y : height / 2.0),
                   .width = width,
                   .height = height,
                   .button = (Button)arg_int(&args[INPUT_BUTTON]),
                   .delta = args[INPUT_DELTA].number[0],
                   .modifiers = (unsigned)arg_int(&args[INPUT_MODIFIERS])};
    if ((input.type == KEYBOARD_DOWN || input.type == KEYBOARD_UP) && !read_key(ask, &input))
        return;
    if (!seat_input(seat, &input, named, ask_resume, ask))
        ask_wait(ask, NULL);
    else if (seat->missed)
        error_set(ask_error(ask), ERROR_NOT_FOUND,
                  "frame: that picture is no longer held, so no sprite was found in it");
}

void ask_input(Ask *ask, Seat *seat, Link *waiters) {
    World *world = seat->hall->world;
    const Arg *args = ask_args(ask), *frame = &args[INPUT_FRAME];
    uint64_t number = (uint64_t)fmin(frame->number[0], 0x1p62);
    const Showing *named = arg_given(frame) ? seat_find_picture(seat, number) : NULL;
    bool navigation = world->scene.stage.backdrop.navigation;
    int width, height;
    if (!ask_picture_size(ask, &world->scene, &args[INPUT_SIZE], &width, &height))
        return;
    if (named && named->frame && !arg_given(&args[INPUT_SIZE])) {
        width = named->frame->width;
        height = named->frame->height;
    }
    seat->sent_input = true;
    switch (arg_int(&args[INPUT_TYPE])) {
    case INPUT_IS_CONTROL:
        input_control(ask, world);
        break;
    case INPUT_IS_SEEK:
        input_seek(ask, world, waiters);
        break;
    case INPUT_IS_FIT:
        if (navigation)
            world_fit_camera(world, width, height);
        break;
    case INPUT_IS_RESTORE:
        if (navigation)
            world_restore_camera(world);
        break;
    case INPUT_IS_SEEN:
        if (is_given(ask, INPUT_FRAME) && !seat_has_seen(seat, number))
            error_set_no_memory(ask_error(ask));
        break;
    case INPUT_IS_HIDE:
    case INPUT_IS_SHOW:
        input_hide(ask, seat, arg_int(&args[INPUT_TYPE]) == INPUT_IS_HIDE);
        break;
    default:
        input_device(ask, seat, named, width, height);
    }
}

static void answer_playback(Ask *ask) {
    World *world = ask->task;
    const Player *player = world->player;
    const Arg *rate = &ask_args(ask)[PLAYBACK_RATE];
    if (arg_sent(rate))
        world_set_rate(world, rate->number[0]);
    Writer *result = &ask->result;
    write_map(result, 5);
    write_number(write_key(result, "time"), player->moment);
    write_number(write_key(result, "duration"), player->duration);
    write_step(write_key(result, "step"), world->scene.stage.steps);
    write_int(write_key(result, "steps"), (int64_t)player->steps.count);
    write_number(write_key(result, "rate"), player->rate);
}

void ask_playback(Ask *ask, World *world, Link *waiters) {
    Player *player = world->player;
    const Arg *time = &ask_args(ask)[PLAYBACK_TIME], *step = &ask_args(ask)[PLAYBACK_STEP];
    Error *error = ask_error(ask);
    if (!player)
        error_set(error, ERROR_UNSUPPORTED, "playback needs a server that was started with --play");
    else if (arg_given(time) && arg_given(step))
        error_set(error, ERROR_INVALID_ARGUMENT, "step: expected time or step, got both");
    else if (arg_given(time))
        player_seek_time(player, time->number[0], error);
    else if (arg_given(step))
        player_seek_step(player, step->number[0], error);
    ask->task = world;
    if (!error->code)
        ask_wait_until(ask, waiters, has_arrived, answer_playback);
}
