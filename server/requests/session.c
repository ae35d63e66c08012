// A session's life, and `hello`, `sync` and `subscribe`.
#include "server/requests/session.h"

#include "server/live/camera_moves.h"
#include "server/requests/handlers.h"
#include "server/scene/key_index.h"
#include "server/ui/seat/change_notify.h"
#include "server/ui/seat/run_actions.h"

// Its time depends on neither the token's bytes nor its length.
static bool is_token(const ServerContext *context, Text given) {
    if (given.size >= context->token_room || (given.size && memchr(given.data, 0, given.size)))
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; i < context->token_room; i++)
        difference |= (uint8_t)((i < given.size ? given.data[i] : 0) ^ context->token[i]);
    return !difference;
}

static void write_limits(MsgpackWriter *writer, const ServerContext *context) {
    const struct {
        const char *name;
        size_t value;
    } limits[] = {
        {"max_message", context->max_message},
        {"max_depth", LIMIT_DEPTH},
        {"max_values", LIMIT_VALUES},
        {"max_memory", mem_limit()},
        {"max_side", LIMIT_SIDE},
        {"max_pixels", LIMIT_PIXELS},
        {"max_frames", LIMIT_FRAMES},
        {"max_connections", LIMIT_CONNECTIONS},
        {"max_text", LIMIT_TEXT},
        {"max_links", LIMIT_LINKS},
        {"max_faces", LIMIT_FACES},
        {"max_mesh_vertices", LIMIT_MESH_VERTICES},
        {"max_mesh_triangles", LIMIT_MESH_TRIANGLES},
        {"max_series", LIMIT_SERIES},
        {"max_trail", LIMIT_TRAIL},
        {"max_data", MOST_DATA},
        {"max_keys", MOST_KEYS},
        {"max_terms", LIMIT_TERMS},
        {"max_images", LIMIT_IMAGES},
        {"max_controls", MOST_CONTROLS},
    };
    write_map(writer, COUNT_OF(limits));
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        write_int(write_key(writer, limits[i].name), (int64_t)limits[i].value);
}

static void answer_hello(Request *request) {
    const ServerContext *context = session_of(request)->context;
    bool before = mem_allow_over_budget(true);
    MsgpackWriter *result = &request->result;
    write_map(result, 9);
    write_string(write_key(result, "server"), "spritecast");
    write_string(write_key(result, "version"), SPRITECAST_VERSION);
    write_int(write_key(result, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(result, "backend"), context->registry->render_queue->backend);
    write_array(write_key(result, "size"), 2);
    write_int(result, request->live->scene.width);
    write_int(result, request->live->scene.height);
    write_array(write_key(result, "methods"), METHOD_COUNT);
    for (int method = 0; method < METHOD_COUNT; method++)
        write_string(result, METHODS[method].name);
    write_limits(write_key(result, "limits"), context);
    write_int(write_key(result, "_connection"), (int64_t)connection_id(request->connection));
    write_scene_summary(write_key(result, "_scene"), request->live);
    mem_allow_over_budget(before);
}

// A client that reconnects names its last connection, whose remaining calls would undo the restored
// scene. The answer waits until that has closed, as a worker may be preparing one of them.
static bool has_replaced(Request *request) {
    const Arg *last = &request_args(request)[HELLO_REPLACES];
    return !arg_given(last) || connection_abandoned(request->connection) ||
           (uint64_t)last->number[0] == connection_id(request->connection) ||
           !net_drop_connection(request->seat->registry->net, (uint64_t)last->number[0]);
}

void request_hello(Request *request) {
    Session *session = session_of(request);
    ServerContext *context = session->context;
    const Arg *args = request_args(request), *token = &args[HELLO_TOKEN];
    if (*context->token && (arg_given(token) ? !is_token(context, token->text)
                                             : !connection_admitted(request->connection))) {
        error_set(request_error(request), ERROR_UNAUTHORIZED,
                  arg_given(token) ? "token: it is not this server's"
                                   : "token: this server needs one");
        return;
    }
    connection_set_admitted(request->connection, true);
    if (arg_given(&args[HELLO_NAME]))
        session->name = text_show(args[HELLO_NAME].text);
    if (arg_given(&args[HELLO_COMMAND])) {
        mem_release(context->registry->command);
        context->registry->command = text_copy(args[HELLO_COMMAND].text);
    }
    if (arg_given(&args[HELLO_TIME]))
        mirrored_hello(&context->mirrored, &session->mirrored, args);
    else
        request_wait_until(request, has_replaced, answer_hello);
}

static bool is_on_disk(Request *request) {
    return recorder_written(request->live->recorder) >= session_of(request)->disk_position;
}

void session_await_disk(Session *session, uint64_t backlog, RequestStep next) {
    const Recorder *recorder = session->request.live->recorder;
    if (recorder && recorder_queued(recorder) > backlog) {
        session->disk_position = recorder_queued(recorder) - backlog;
        request_wait_until(&session->request, is_on_disk, next);
    } else if (next) {
        next(&session->request);
    }
}

static void write_lost_events(MsgpackWriter *writer, size_t count) {
    Error error;
    error_set(&error, ERROR_LIMIT_EXCEEDED,
              "%zu events were lost, as this client left too many unread", count);
    write_map(writer, 4);
    write_string(write_key(writer, "code"), "limit_exceeded");
    write_string(write_key(writer, "message"), error.message);
    write_string(write_key(writer, "method"), "sync");
    write_int(write_key(writer, "events"), (int64_t)count);
}

static void answer_sync(Request *request) {
    Session *session = session_of(request);
    LiveScene *live = request->live;
    if (!request->message.request) // nobody would hear of the failures
        return;
    const Error *stopped = live->recorder && !session->recorder_error_reported
                               ? recorder_failure(live->recorder)
                               : NULL;
    live_announce_camera(live);
    events_flush(live->events, &session->subscriber);
    notify_poll(request->seat, true);
    bool before = mem_allow_over_budget(true);
    MsgpackWriter *result = &request->result;
    size_t lost = session->subscriber.lost;
    write_map(result, 2);
    write_array(write_key(result, "errors"),
                session->failures.count + (stopped != NULL) + (lost > 0));
    for (size_t i = 0; i < session->failures.count; i++)
        write_error(result, &session->failures.items[i].error,
                    session->failures.items[i].method.text);
    if (stopped)
        write_error(result, stopped, "sync");
    if (lost)
        write_lost_events(result, lost);
    write_int(write_key(result, "dropped"), (int64_t)session->dropped_failures);
    mem_allow_over_budget(before);
    session->recorder_error_reported |= stopped != NULL;
    session->dropped_failures = session->subscriber.lost = 0;
    DYN_ARRAY_FINISH(&session->failures);
}

static void await_recording(Request *request) {
    session_await_disk(session_of(request), 0, answer_sync);
}

void request_sync(Request *request) {
    if (arg_int(&request_args(request)[SYNC_FRAME]))
        request_render(
            request,
            &(RenderRequest){.seat = request->seat,
                             .job = {.drawing.supersample = 1, .destination = TO_NOWHERE}},
            await_recording);
    else
        await_recording(request);
}

static void session_subscribe(Session *session, unsigned events) {
    LiveScene *live = session->request.live;
    unsigned before = session->subscriber.events;
    if (!events && !before)
        return;
    const unsigned by_any = live->events->subscribed;
    live_before_subscribe(live);
    events_subscribe(live->events, &session->subscriber, events);
    notify_subscribed(session->request.seat, before);
    // The help and the controls show these.
    live->version +=
        ((by_any ^ live->events->subscribed) & (1U << EVENT_KEY | 1U << EVENT_CONTROL)) != 0;
}

void request_subscribe(Request *request) {
    session_subscribe(session_of(request),
                      (unsigned)arg_int(&request_args(request)[SUBSCRIBE_EVENTS]));
}

Session *session_create(ServerContext *context, Connection *connection, RequestStep reply) {
    SeatRegistry *registry = context->registry;
    Session *session = mem_zalloc(sizeof *session);
    Seat *seat = session ? seat_create(registry, &session->subscriber, NULL) : NULL;
    if (!seat) {
        mem_release(session);
        return NULL;
    }
    session->request = (Request){.connection = connection,
                                 .seat = seat,
                                 .live = registry->live,
                                 .waiters = &context->waiters,
                                 .reply = reply};
    session->context = context;
    session->subscriber.connection = session->mirrored.connection = connection;
    connection_set_admitted(connection, !*context->token);
    registry->hud_stats.clients++;
    return session;
}

void session_abandon(void *context) {
    Request *request = &((Session *)context)->request;
    request->cancelled = true;
    if (request->seat->rendering)
        render_request_cancel(request->seat->rendering);
}

void session_destroy(void *context) {
    Session *session = context;
    Request *request = &session->request;
    session_subscribe(session, 0);
    seat_leave(request->seat);
    mirrored_leave(&session->context->mirrored, &session->mirrored);
    timeline_remove(request->live, &session->timeline);
    session->context->registry->hud_stats.clients--;
    session->context->registry->programs -= session->has_controls;
    request->live->version += session->has_controls;
    multipart_finish(&session->multipart);
    batch_finish(&session->batch);
    mem_release(session->exporter);
    DYN_ARRAY_FINISH(&session->failures);
    writer_finish(&request->result);
    mem_release(session);
}
