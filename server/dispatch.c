#include "server/dispatch.h"

#include "base/log.h"
#include "server/methods/dispatch.h"
#include "server/requests/handlers.h"
#include "server/ui/seat/panel_state.h"

// A message up to the first size is decoded even on a full server; one over the second, on a
// worker.
enum {
    SMALL_MESSAGE = 4096,
    LARGE_MESSAGE = 1 << 18,
    LARGE_VALUES = 1 << 13,
    DISK_BACKLOG = 32 << 20
};

static RawMessage piece_of(const Incoming *in) {
    return (RawMessage){{(const char *)in->data, in->size}, in->block};
}

static void note_failure(Session *session, const Call *call) {
    HudStats *hud_stats = &session->context->registry->hud_stats;
    NotificationError failure = {call->error, text_show(call->name)};
    const bool answered = session->request.message.request;
    // A person's page shows their own refusals, which are no news to the others.
    if (!answered || !participant_has_joined(&session->request.seat->participant))
        hud_stats_set_error(hud_stats, failure.method.text, &call->error);
    if (answered)
        return;
    log_limited("%s%s%s: %s", connection_name(session->request.connection),
                *session->name.text ? " " : "", session->name.text, hud_stats->last_error.message);
    bool before = mem_allow_over_budget(true);
    if (session->failures.count == LIMIT_KEPT_ERRORS ||
        !DYN_ARRAY_PUSH(&session->failures, failure))
        session->dropped_failures++;
    mem_allow_over_budget(before);
    MsgpackWriter *event = event_begin(&session->subscriber, EVENT_ERROR);
    if (event)
        write_error(event, &failure.error, failure.method.text);
    else
        event_lose(&session->subscriber, EVENT_ERROR);
}

static void reply(Request *request) {
    Message *message = &request->message;
    Call *call = &message->call;
    if (request->cancelled && call->method < METHOD_COUNT && !method_changes_scene(call->method))
        return;
    if (request->result.failed && !call->error.code)
        error_set_no_memory(&call->error);
    if (call->error.code == ERROR_BAD_MESSAGE ||
        (call->error.code == ERROR_UNAUTHORIZED && !message->request)) {
        connection_refuse(request->connection, &call->error);
        return;
    }
    if (message->request) {
        MsgpackWriter *output = connection_output(request->connection);
        write_response_head(output, message);
        write_error(output, &call->error, NULL);
        if (request->result.size && !call->error.code)
            write_writer(output, &request->result);
        else
            write_nil(output);
    }
    if (call->error.code == ERROR_UNAUTHORIZED) {
        log_limited("%s: closed: %s", connection_name(request->connection), call->error.message);
        connection_end(request->connection);
    } else if (call->error.code) {
        note_failure(session_of(request), call);
    }
    for (size_t i = 0; !call->error.code && i < call->inner_count; i++)
        if (call->inner[i].error.code)
            note_failure(session_of(request), &call->inner[i]);
}

static void request_panel(Request *request) {
    write_panel(&request->result, request->seat);
}

// The methods that change no scene.
static const struct {
    RequestStep answer;
    bool acts;          // it does something, so it is of use even if the client has gone
    bool reads_objects; // so it waits for a seek to end
} REQUESTS[METHOD_COUNT] = {
    [METHOD_HELLO] = {request_hello, .acts = true},
    [METHOD_INPUT] = {request_input, .acts = true},
    [METHOD_PLAYBACK] = {request_playback, .acts = true},
    [METHOD_SYNC] = {.answer = request_sync},
    [METHOD_SUBSCRIBE] = {.answer = request_subscribe},
    [METHOD_SCREENSHOT] = {.answer = request_screenshot},
    [METHOD_STATS] = {.answer = request_stats},
    [METHOD_PANEL] = {.answer = request_panel},
    [METHOD_PICK] = {request_pick, .reads_objects = true},
    [METHOD_QUERY] = {request_query, .reads_objects = true},
    [METHOD_COLLIDE] = {request_collide, .reads_objects = true},
    [METHOD_GET] = {request_get, .reads_objects = true},
    [METHOD_LIST] = {request_list, .reads_objects = true},
    [METHOD_SERIES] = {request_series, .reads_objects = true},
    [METHOD_EXPORT] = {request_export, .reads_objects = true},
};

static bool is_answerable(Request *request) {
    return !REQUESTS[request->message.call.method].reads_objects || request->cancelled ||
           !live_seeking(request->live);
}

static void answer_unless_abandoned(Request *request) {
    MethodId method = request->message.call.method;
    request->cancelled = !REQUESTS[method].acts && connection_abandoned(request->connection);
    if (!request->cancelled)
        REQUESTS[method].answer(request);
}

static bool reads_camera(MethodId method) {
    return method == METHOD_CAMERA || method == METHOD_PICK || method == METHOD_INPUT;
}

static void note_controls(Session *session, const Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        note_controls(session, &call->inner[i]);
    if (call->method == METHOD_CONTROL && !session->has_controls) {
        session->has_controls = true;
        session->context->registry->programs++;
    }
}

static void dispatch(Request *request) {
    Session *session = session_of(request);
    LiveScene *live = request->live;
    Call *call = &request->message.call;
    RawMessage raw = piece_of(&request->incoming);
    multipart_join(&session->multipart, call, &request->message.arena,
                   live->recorder ? &raw : NULL);
    batch_join(&session->batch, &session->multipart, call, &request->message.arena);
    if (call->error.code)
        return;
    live_tick(live);
    if (reads_camera(call->method))
        auto_camera_refit_if_due(live);
    if (method_changes_scene(call->method)) {
        mirrored_before_call(&session->context->mirrored, &session->mirrored);
        live_apply(live, call, &request->incoming,
                   request->message.request ? &request->result : NULL);
        mirrored_after_call(&session->context->mirrored, &session->mirrored);
        timeline_apply(live, &session->timeline, call);
        note_controls(session, call);
        if (live->recorder)
            session_await_disk(session, MIN(DISK_BACKLOG, mem_limit() / 8), NULL);
    } else {
        request_wait_until(request, is_answerable, answer_unless_abandoned);
    }
}

static void decode(Request *request) {
    const Incoming *in = &request->incoming;
    if (in->cut) {
        if (message_decode_head(&request->message, in->data, in->size))
            error_set_no_memory(request_error(request));
        return;
    }
    bool before =
        mem_allow_over_budget(in->size <= SMALL_MESSAGE || message_is_remove(in->data, in->size));
    message_decode(&request->message, in->data, in->size, in->values);
    mem_allow_over_budget(before);
}

// Go sends an empty slice as nil, and that must not take the whole object. A recording is not
// checked, as it holds only what was accepted.
static void refuse_nil_rows(Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        refuse_nil_rows(&call->inner[i]);
    if (call->error.code || call->method != METHOD_REMOVE || !arg_given(&call->args[REMOVE_ID]))
        return;
    const Arg *indices = &call->args[REMOVE_INDICES], *keys = &call->args[REMOVE_KEYS];
    if ((arg_sent(indices) || arg_sent(keys)) && !arg_given(indices) && !arg_given(keys))
        error_set(&call->error, ERROR_INVALID_ARGUMENT,
                  "%s: nil is in doubt; send [] for no rows, or leave it out for the whole object",
                  arg_sent(indices) ? "indices" : "keys");
}

static void prepare(Request *request) {
    const Incoming *in = &request->incoming;
    request->message.call.early_stats = in->early_stats;
    batch_prepare(&request->message.call, &request->message.arena, piece_of(in), in->values);
    refuse_nil_rows(&request->message.call);
    change_prepare(&request->message.call, &request->message.arena, in->block, in->size);
}

static void decode_and_prepare(Request *request) {
    decode(request);
    prepare(request);
}

// Prefetches this call's object while the call is decoded, and the next call's hash slot. Without
// it, small edits among 100,000 objects take up to 30% longer.
static void prefetch_objects(const Scene *scene, const Incoming *in) {
    char digits[10];
    scene_prefetch_object(scene, message_peek_id(in->data, in->size, digits));
    scene_prefetch_slot(scene, message_peek_id(in->data + in->size, in->following, digits));
}

static void begin_call(Request *request) {
    Call *call = &request->message.call;
    if (request->incoming.size > LARGE_MESSAGE || request->incoming.values > LARGE_VALUES) {
        request_work(request, true, decode_and_prepare, dispatch);
        return;
    }
    prefetch_objects(&request->live->scene, &request->incoming);
    decode(request);
    if (!connection_admitted(request->connection) && call->error.code != ERROR_BAD_MESSAGE &&
        (call->error.code || call->method != METHOD_HELLO))
        error_set(&call->error, ERROR_UNAUTHORIZED,
                  "this server needs a token: first call hello with it");
    request_work(request, change_is_slow(call), prepare, dispatch);
}

void dispatch_message(void *session, const Incoming *incoming) {
    Request *request = &((Session *)session)->request;
    request->incoming = *incoming;
    request_step(request, begin_call);
}

void *dispatch_open(void *context, Connection *connection) {
    return session_create(context, connection, reply);
}
