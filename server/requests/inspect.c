// The types of `input` with which a page restyles, inspects and copies its user's view.
#include "server/requests/handlers.h"

#include "server/live/look_codec.h"
#include "server/ui/inspect/selection_csv.h"
#include "server/ui/seat/seat_actions.h"
#include "server/ui/seat/view_code.h"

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

// The user's look, with the call's changes. It is kept for the call.
static const Look *changed_look(Request *request, const Seat *seat) {
    const Look *look =
        look_decode(seat->participant.viewport.look, &request_args(request)[INPUT_LOOK],
                    seat_scene(seat), false, request_error(request));
    return look ? request_keep(request, look) : NULL;
}

bool request_inspect(Request *request, Seat *seat) {
    const Arg *args = request_args(request), *id = &args[INPUT_ID];
    const int type = arg_int(&args[INPUT_TYPE]);
    const Look *look =
        type == INPUT_IS_LOOK || type == INPUT_IS_CODE ? changed_look(request, seat) : NULL;
    switch (type) {
    case INPUT_IS_LOOK:
        if (look)
            viewport_set_look(&seat->participant.viewport, mem_retain(look));
        return true;
    case INPUT_IS_CODE:
        if (look)
            answer_code(request, seat, look);
        return true;
    case INPUT_IS_CSV:
        request->task =
            request_keep(request, inspection_selected(&seat->inspection, seat_scene(seat)));
        if (request->task)
            request_work(request, seat->inspection.selected > RUN_ROWS, answer_csv, NULL);
        return true;
    case INPUT_IS_OPEN:
    case INPUT_IS_FIND:
        *(type == INPUT_IS_OPEN ? &seat->ui.opened : &seat->ui.sought) =
            arg_given(id) ? id_copy(id->text) : (IdCopy){0};
        seat->panel.version = 0;
        return true;
    case INPUT_IS_UP_AXIS:
        seat_set_up(seat, (int)CLAMP(args[INPUT_DELTA].number[0], 0, 2));
        return true;
    case INPUT_IS_TRACK:
        seat_track(seat, arg_int(&args[INPUT_ON]));
        return true;
    case INPUT_IS_UNMARK:
        seat_unmark(seat);
        return true;
    default:
        return false;
    }
}
