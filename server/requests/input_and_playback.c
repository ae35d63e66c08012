// `input` and `playback`.
#include "server/requests/handlers.h"

#include "server/live/hit_encoding.h"
#include "server/live/look_codec.h"
#include "server/methods/dispatch.h"
#include "server/requests/session.h"
#include "server/ui/inspect/selection_csv.h"
#include "server/ui/seat/run_actions.h"
#include "server/ui/seat/view_code.h"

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

// A seek is done a little at a time, so that other clients go on.
static bool seek_is_done(Request *request) {
    Player *player = request->live->player;
    bool gone = connection_abandoned(request->connection);
    if (player && gone && request->message.request)
        player_abandon_seek(player);
    return !player || !player_seeking(player) || gone;
}

static void input_control(Request *request) {
    LiveScene *live = request->live;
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

static void input_seek(Request *request, Rewind *rewind) {
    LiveScene *live = request->live;
    const Arg *args = request_args(request), *playing = &args[INPUT_PLAYING];
    const Arg *step = &args[INPUT_STEP], *time = &args[INPUT_TIME];
    Seek seek = arg_given(playing) ? seek_playing(live, rewind, arg_int(playing)) : SEEK_NOTHING;
    if (arg_given(step) || arg_given(time)) {
        seek.step = number_or(step, NAN);
        seek.time = number_or(time, NAN);
    }
    seek.rate = number_or(&args[INPUT_RATE], NAN);
    if (arg_int(&args[INPUT_TYPE]) == INPUT_IS_STEP)
        seek = seek_by_steps(live, rewind, args[INPUT_DELTA].number[0] < 0 ? -1 : 1);
    if (arg_given(step) && arg_given(time))
        error_set(request_error(request), ERROR_INVALID_ARGUMENT,
                  "step: expected time or step, got both");
    else if (timeline_seek(live, rewind, seek, request_error(request)))
        request_wait_until(request, seek_is_done, NULL);
}

static void input_hide(Request *request, Seat *seat, bool hidden) {
    Text id = request_args(request)[INPUT_ID].text;
    if (is_given(request, INPUT_ID) &&
        (!hidden || find_node(seat_scene(seat), "id", id, request_error(request))) &&
        !viewport_hide(&seat->participant.viewport, id, hidden))
        error_set_no_memory(request_error(request));
}

// Finishes `text`.
static void write_bytes(MsgpackWriter *result, MsgpackWriter *text) {
    result->failed |= text->failed;
    write_block(result, text->bytes.items, text->bytes.count);
    writer_finish(text);
}

static void answer_csv(Request *request) {
    MsgpackWriter text = {0};
    write_csv(&text, request->task, &request->cancelled);
    write_bytes(&request->result, &text);
}

static void input_csv(Request *request, Seat *seat) {
    request->task = request_keep(request, inspection_selected(&seat->inspection, seat_scene(seat)));
    if (request->task)
        request_work(request, seat->inspection.selected > RUN_ROWS, answer_csv, NULL);
}

static void answer_code(Request *request, const Seat *seat, const Look *look) {
    Viewport viewport = seat->participant.viewport;
    MsgpackWriter python = {0}, command = {0};
    viewport.look = look;
    viewport.scale = request_args(request)[INPUT_SCALE].number[0];
    write_view_as_python(&python, seat, &viewport);
    write_view_as_command(&command, seat, &viewport);
    write_map(&request->result, 2);
    write_bytes(write_key(&request->result, "python"), &python);
    write_bytes(write_key(&request->result, "command"), &command);
}

// The user's look with the call's changes becomes theirs, or with `as_code` is only written down.
static void input_look(Request *request, Seat *seat, bool as_code) {
    Viewport *viewport = &seat->participant.viewport;
    const Look *look = look_decode(viewport->look, &request_args(request)[INPUT_LOOK],
                                   seat_scene(seat), false, request_error(request));
    if (look && as_code)
        answer_code(request, seat, look);
    else if (look)
        viewport_set_look(viewport, mem_retain(look));
    mem_release(look);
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

static void input_device(Request *request, Seat *seat, const PresentedFrame *named) {
    static const InputType TYPES[] = {
        [INPUT_IS_MOVE] = POINTER_MOVE,    [INPUT_IS_DOWN] = POINTER_DOWN,
        [INPUT_IS_UP] = POINTER_UP,        [INPUT_IS_WHEEL] = POINTER_WHEEL,
        [INPUT_IS_LEAVE] = POINTER_CANCEL, [INPUT_IS_KEY] = KEYBOARD_DOWN,
        [INPUT_IS_KEY_UP] = KEYBOARD_UP};
    const Arg *args = request_args(request);
    const int width = seat->participant.viewport.width, height = seat->participant.viewport.height;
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

void request_input(Request *request) {
    Seat *seat = request->seat;
    LiveScene *live = request->live;
    const Arg *args = request_args(request), *frame = &args[INPUT_FRAME], *id = &args[INPUT_ID];
    const int type = arg_int(&args[INPUT_TYPE]);
    uint64_t number = (uint64_t)fmin(frame->number[0], 0x1p62);
    const PresentedFrame *named = arg_given(frame) ? seat_find_frame(seat, number) : NULL;
    int width, height;
    if (!request_picture_size(request, &args[INPUT_SIZE], &width, &height))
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
    switch (type) {
    case INPUT_IS_CONTROL:
        input_control(request);
        break;
    case INPUT_IS_SEEK:
    case INPUT_IS_STEP:
        input_seek(request, &seat->rewind);
        break;
    case INPUT_IS_FIT:
    case INPUT_IS_RESTORE:
        seat_track(seat, false); // even without navigation
        seat_perform(seat, &(Action){.kind = type == INPUT_IS_FIT ? ACTION_FIT : ACTION_RESTORE});
        break;
    case INPUT_IS_UP_AXIS:
        seat_perform(
            seat, &(Action){.kind = ACTION_UP, .number = CLAMP(args[INPUT_DELTA].number[0], 0, 2)});
        break;
    case INPUT_IS_JOIN:
        participants_join(&live->participants, participant);
        seat->only_watches = !arg_int(&args[INPUT_ON]);
        break;
    case INPUT_IS_LEAD:
        seat_perform(seat, &(Action){.kind = ACTION_LEAD});
        break;
    case INPUT_IS_FOLLOW:
    case INPUT_IS_UNFOLLOW:
        if (live->scene.settings.view_settings.navigation)
            participants_follow(&live->participants, participant, type == INPUT_IS_FOLLOW);
        break;
    case INPUT_IS_SEEN:
        if (is_given(request, INPUT_FRAME))
            seat_acknowledge_frame(seat, number);
        break;
    case INPUT_IS_HIDE:
    case INPUT_IS_SHOW:
        input_hide(request, seat, type == INPUT_IS_HIDE);
        break;
    case INPUT_IS_LOOK:
    case INPUT_IS_CODE:
        input_look(request, seat, type == INPUT_IS_CODE);
        break;
    case INPUT_IS_CSV:
        input_csv(request, seat);
        break;
    case INPUT_IS_OPEN:
    case INPUT_IS_FIND:
        *(type == INPUT_IS_OPEN ? &seat->ui.opened : &seat->ui.sought) =
            arg_given(id) ? id_copy(id->text) : (IdCopy){0};
        seat->panel.version = 0;
        break;
    case INPUT_IS_TRACK:
        seat_track(seat, arg_int(&args[INPUT_ON]));
        break;
    case INPUT_IS_UNMARK:
        seat_perform(seat, &(Action){.kind = ACTION_UNMARK});
        break;
    default:
        input_device(request, seat, named);
    }
    mirrored_announce_clock(&session_of(request)->context->mirrored);
}

static void answer_playback(Request *request) {
    LiveScene *live = request->live;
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

void request_playback(Request *request) {
    Player *player = request->live->player;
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
    if (!error->code)
        request_wait_until(request, seek_is_done, answer_playback);
}
