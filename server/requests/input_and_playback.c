// `input` and `playback`.
#include "server/requests/handlers.h"

#include "server/live/camera_moves.h"
#include "server/live/hit_encoding.h"
#include "server/live/timeline.h"
#include "server/methods/dispatch.h"
#include "server/ui/seat/run_actions.h"
#include "server/ui/seat/seat_actions.h"

static bool is_given(Request *request, int key) {
    const Key *keys = METHODS[METHOD_INPUT].keys;
    return arg_given(&request_args(request)[key]) ||
           INVALID(request_error(request), "%s: required with type \"%s\", but missing",
                   keys[key].name,
                   keys[INPUT_TYPE].choices[arg_int(&request_args(request)[INPUT_TYPE])]);
}

static double number_or(const Arg *arg, double otherwise) {
    return arg_given(arg) ? arg->number[0] : otherwise;
}

// A seek is done a little at a time, so that other clients go on. Its task is the LiveScene.
static bool seek_is_done(Request *request) {
    Player *player = ((LiveScene *)request->task)->player;
    bool gone = connection_abandoned(request->connection);
    if (player && gone && request->message.request)
        player_abandon_seek(player);
    return !player || !player_seeking(player) || gone;
}

static void input_control(Request *request, LiveScene *live) {
    const Arg *id = &request_args(request)[INPUT_ID], *value = &request_args(request)[INPUT_VALUE];
    Control control;
    if (!is_given(request, INPUT_ID))
        return;
    if (!controls_find(live->scene.settings.controls, id->text, &control)) {
        error_set(request_error(request), ERROR_NOT_FOUND, "id: there is no control \"%s\"",
                  text_show(id->text).text);
        return;
    }
    const msgpack_object *given = arg_given(value) ? value->value : &(msgpack_object){0};
    if ((control.type == CONTROL_BUTTON && !arg_given(value)) ||
        control_read_value(&control, given, request_error(request)))
        live_set_control(live, control, request_error(request));
}

static void input_seek(Request *request, Seat *seat, ListNode *waiters) {
    LiveScene *live = seat->registry->live;
    const Arg *args = request_args(request), *playing = &args[INPUT_PLAYING];
    const Arg *step = &args[INPUT_STEP], *time = &args[INPUT_TIME];
    Seek seek =
        arg_given(playing) ? seek_playing(live, &seat->rewind, arg_int(playing)) : SEEK_NOTHING;
    if (arg_given(step) || arg_given(time)) {
        seek.step = number_or(step, NAN);
        seek.time = number_or(time, NAN);
    }
    seek.rate = number_or(&args[INPUT_RATE], NAN);
    if (arg_int(&args[INPUT_TYPE]) == INPUT_IS_STEP)
        seek = seek_by_steps(live, &seat->rewind, args[INPUT_DELTA].number[0] < 0 ? -1 : 1);
    request->task = live;
    if (arg_given(step) && arg_given(time))
        error_set(request_error(request), ERROR_INVALID_ARGUMENT,
                  "step: expected time or step, got both");
    else if (timeline_seek(live, &seat->rewind, seek, request_error(request)))
        request_wait_until(request, waiters, seek_is_done, NULL);
}

static void input_hide(Request *request, Seat *seat, bool hidden) {
    Text id = request_args(request)[INPUT_ID].text;
    if (is_given(request, INPUT_ID) &&
        (!hidden || find_node(seat_scene(seat), "id", id, request_error(request))) &&
        !viewport_hide(&seat->participant.viewport, id, hidden))
        error_set_no_memory(request_error(request));
}

static bool read_key(Request *request, Input *input) {
    Text key = request_args(request)[INPUT_KEY].text;
    if (!is_given(request, INPUT_KEY))
        return false;
    if (!key.size || !*key.data)
        return INVALID(request_error(request), "key: expected a key's name, got an empty text");
    memcpy(input->key.text, key.data, key.size);
    return true;
}

_Static_assert(MODIFIER_SHIFT == 1 << HELD_SHIFT && MODIFIER_CTRL == 1 << HELD_CTRL &&
                   MODIFIER_ALT == 1 << HELD_ALT && MODIFIER_SUPER == 1 << HELD_SUPER,
               "the window's modifiers are the protocol's");
_Static_assert((int)BUTTON_LEFT == MOUSE_LEFT && (int)BUTTON_MIDDLE == MOUSE_MIDDLE &&
                   (int)BUTTON_RIGHT == MOUSE_RIGHT,
               "the window's buttons are the protocol's");

static void input_device(Request *request, Seat *seat, const PresentedFrame *named, int width,
                         int height) {
    static const InputType TYPES[] = {
        [INPUT_IS_MOVE] = POINTER_MOVE,    [INPUT_IS_DOWN] = POINTER_DOWN,
        [INPUT_IS_UP] = POINTER_UP,        [INPUT_IS_WHEEL] = POINTER_WHEEL,
        [INPUT_IS_LEAVE] = POINTER_CANCEL, [INPUT_IS_KEY] = KEYBOARD_DOWN,
        [INPUT_IS_KEY_UP] = KEYBOARD_UP};
    const Arg *args = request_args(request);
    const Input *last = &seat->ui.pointer; // it starts in the middle
    Input input = {.type = TYPES[arg_int(&args[INPUT_TYPE])],
                   .x = number_or(&args[INPUT_X], last->width ? last->x : width / 2.0),
                   .y = number_or(&args[INPUT_Y], last->width ? last->y : height / 2.0),
                   .width = width,
                   .height = height,
                   .button = (Button)arg_int(&args[INPUT_BUTTON]),
                   .delta = args[INPUT_DELTA].number[0],
                   .modifiers = (unsigned)arg_int(&args[INPUT_MODIFIERS])};
    if ((input.type == KEYBOARD_DOWN || input.type == KEYBOARD_UP) && !read_key(request, &input))
        return;
    if (!seat_input(seat, &input, named, request_resume, request))
        request_wait(request, NULL);
    else if (seat->missed)
        error_set(request_error(request), ERROR_NOT_FOUND,
                  "frame: that picture is no longer held, so no sprite was found in it");
}

void request_input(Request *request, Seat *seat, ListNode *waiters) {
    LiveScene *live = seat->registry->live;
    const Arg *args = request_args(request), *frame = &args[INPUT_FRAME];
    uint64_t number = (uint64_t)fmin(frame->number[0], 0x1p62);
    const PresentedFrame *named = arg_given(frame) ? seat_find_frame(seat, number) : NULL;
    bool navigation = live->scene.settings.view_settings.navigation;
    int width, height;
    if (!request_picture_size(request, &live->scene, &args[INPUT_SIZE], &width, &height))
        return;
    const Frame *seen = named                                        ? named->frame
                        : participant_has_joined(&seat->participant) ? seat->on_screen.frame
                                                                     : NULL;
    if (seen && !arg_given(&args[INPUT_SIZE])) {
        width = seen->width;
        height = seen->height;
    }
    seat->sent_input = true;
    seat_refresh(seat);
    Participant *participant = &seat->participant;
    participant->viewport = viewport_resized(&participant->viewport, width, height);
    switch (arg_int(&args[INPUT_TYPE])) {
    case INPUT_IS_CONTROL:
        input_control(request, live);
        break;
    case INPUT_IS_SEEK:
    case INPUT_IS_STEP:
        input_seek(request, seat, waiters);
        break;
    case INPUT_IS_FIT:
        seat_track(seat, false);
        if (navigation)
            live_fit_camera(live, participant, seat_scene(seat));
        break;
    case INPUT_IS_RESTORE:
        seat_track(seat, false);
        if (navigation)
            live_restore_camera(live, participant);
        break;
    case INPUT_IS_JOIN:
        participants_join(&live->participants, participant);
        seat->only_watches = !arg_int(&args[INPUT_ON]);
        break;
    case INPUT_IS_LEAD:
        if (navigation)
            live_take_lead(live, participant);
        break;
    case INPUT_IS_FOLLOW:
    case INPUT_IS_UNFOLLOW:
        if (navigation)
            participants_follow(&live->participants, participant,
                                arg_int(&args[INPUT_TYPE]) == INPUT_IS_FOLLOW);
        break;
    case INPUT_IS_SEEN:
        if (is_given(request, INPUT_FRAME))
            seat_acknowledge_frame(seat, number);
        break;
    case INPUT_IS_HIDE:
    case INPUT_IS_SHOW:
        input_hide(request, seat, arg_int(&args[INPUT_TYPE]) == INPUT_IS_HIDE);
        break;
    default:
        if (!request_inspect(request, seat))
            input_device(request, seat, named, width, height);
    }
}

static void answer_playback(Request *request) {
    LiveScene *live = request->task;
    const Player *player = live->player;
    const Arg *rate = &request_args(request)[PLAYBACK_RATE];
    if (arg_sent(rate))
        live_set_rate(live, rate->number[0]);
    live->player->by_steps &= !arg_sent(rate);
    if (arg_given(&request_args(request)[PLAYBACK_STEP]) && live->scene.settings.steps)
        history_add(&live->history, &live->scene);
    MsgpackWriter *result = &request->result;
    write_map(result, 5 + !!player->damage.code);
    if (player->damage.code)
        write_string(write_key(result, "damage"), player->damage.message);
    write_number(write_key(result, "time"), player->moment);
    write_number(write_key(result, "duration"), player->duration);
    write_step(write_key(result, "step"), live->scene.settings.steps);
    write_int(write_key(result, "steps"), (int64_t)player->index.steps);
    write_number(write_key(result, "rate"), player->rate);
}

void request_playback(Request *request, LiveScene *live, ListNode *waiters) {
    Player *player = live->player;
    const Arg *time = &request_args(request)[PLAYBACK_TIME],
              *step = &request_args(request)[PLAYBACK_STEP];
    Error *error = request_error(request);
    if (!player)
        error_set(error, ERROR_UNSUPPORTED, "playback needs a server that was started with --play");
    else if (arg_given(time) && arg_given(step))
        error_set(error, ERROR_INVALID_ARGUMENT, "step: expected time or step, got both");
    else if (arg_given(time))
        player_seek_time(player, time->number[0], error);
    else if (arg_given(step))
        player_seek_step(player, step->number[0], error);
    request->task = live;
    if (!error->code)
        request_wait_until(request, waiters, seek_is_done, answer_playback);
}
