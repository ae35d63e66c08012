#include "server/client.h"

#include "base/log.h"
#include "server/asks/questions.h"
#include "server/asks/session.h"
#include "server/live/apply.h"
#include "server/live/timeline.h"
#include "server/methods/batch.h"
#include "server/methods/changes.h"
#include "server/seats/act.h"
#include "server/seats/news.h"

// A message up to the first size is decoded even on a full server; one over the second, on a
// worker.
enum {
    SMALL_MESSAGE = 4096,
    LARGE_MESSAGE = 1 << 18,
    LARGE_VALUES = 1 << 13,
    DISK_BACKLOG = 32 << 20
};

typedef struct Client {
    Session session;
    Desk *desk;
    Incoming incoming;
    Offer offer;
    Upload upload;
    Batch batch;
} Client;

static Client *client_of(Ask *ask) {
    return CONTAINER(ask, Client, session.ask);
}

static Piece piece_of(const Incoming *in) {
    return (Piece){{(const char *)in->data, in->size}, in->block};
}

static void note_failure(Client *client, const Call *call) {
    Session *session = &client->session;
    Meter *meter = &client->desk->hall->meter;
    Failure failure = {call->error, text_show(call->name)};
    meter_refuse(meter, failure.method.text, &call->error);
    if (session->ask.message.request)
        return;
    log_limited("%s%s%s: %s", connection_name(session->ask.connection),
                *session->name.text ? " " : "", session->name.text, meter->refusal.message);
    bool before = mem_overdraft(true);
    if (session->failures.count == LIMIT_KEPT_ERRORS || !VECTOR_PUSH(&session->failures, failure))
        session->dropped_failures++;
    mem_overdraft(before);
    Writer *event = event_begin(&session->subscriber, EVENT_ERROR);
    if (event)
        write_error(event, &failure.error, failure.method.text);
    else
        event_lose(&session->subscriber, EVENT_ERROR);
}

static void reply(Ask *ask) {
    Message *message = &ask->message;
    Call *call = &message->call;
    if (ask->cancelled && call->method < METHOD_COUNT && !method_changes_scene(call->method))
        return;
    if (ask->result.failed && !call->error.code)
        error_set_no_memory(&call->error);
    if (call->error.code == ERROR_BAD_MESSAGE ||
        (call->error.code == ERROR_UNAUTHORIZED && !message->request)) {
        connection_refuse(ask->connection, &call->error);
        return;
    }
    if (message->request) {
        Writer *output = connection_output(ask->connection);
        write_response_head(output, message);
        write_error(output, &call->error, NULL);
        if (ask->result.size && !call->error.code)
            write_writer(output, &ask->result);
        else
            write_nil(output);
    }
    if (call->error.code == ERROR_UNAUTHORIZED) {
        log_limited("%s: closed: %s", connection_name(ask->connection), call->error.message);
        connection_end(ask->connection);
    } else if (call->error.code) {
        note_failure(client_of(ask), call);
    }
    for (size_t i = 0; !call->error.code && i < call->inner_count; i++)
        if (call->inner[i].error.code)
            note_failure(client_of(ask), &call->inner[i]);
}

static void answer(Client *client, MethodId method) {
    const Options *options = client->desk->options;
    Hall *hall = client->desk->hall;
    Session *session = &client->session;
    Ask *ask = &session->ask;
    World *world = hall->world;
    switch (method) {
    case METHOD_HELLO:
        ask_hello(session, &(Greeting){.token = options->token,
                                       .token_room = sizeof options->token,
                                       .backend = frames_backend(hall->frames),
                                       .max_message = options->max_message});
        break;
    case METHOD_SYNC:
        ask_sync(session);
        break;
    case METHOD_SUBSCRIBE:
        ask_subscribe(session);
        break;
    case METHOD_SCREENSHOT:
        ask_screenshot(ask, session->seat);
        break;
    case METHOD_PICK:
        ask_pick(ask, world);
        break;
    case METHOD_QUERY:
        ask_query(ask, world);
        break;
    case METHOD_COLLIDE:
        ask_collide(ask, world);
        break;
    case METHOD_GET:
        ask_get(ask, &world->scene, &hall->ranges);
        break;
    case METHOD_LIST:
        ask_list(ask, &world->scene, &hall->ranges);
        break;
    case METHOD_STATS:
        ask_stats(ask, &world->scene, hall->frames, hall->meter.clients);
        break;
    case METHOD_INPUT:
        ask_input(ask, session->seat, session->waiters);
        break;
    case METHOD_PLAYBACK:
        ask_playback(ask, world, session->waiters);
        break;
    case METHOD_PANEL:
        write_panel(&ask->result, session->seat);
        break;
    default:
        error_set(ask_error(ask), ERROR_UNSUPPORTED, "this server cannot answer it");
    }
}

static bool scene_has_arrived(Ask *ask) {
    return ask->cancelled || !world_seeking(client_of(ask)->session.world);
}

static void take_question(Ask *ask) {
    MethodId method = ask->message.call.method;
    // What a client that has gone still asks is of use only if it does something.
    bool acts = method == METHOD_HELLO || method == METHOD_INPUT || method == METHOD_PLAYBACK;
    ask->cancelled = !acts && connection_abandoned(ask->connection);
    if (!ask->cancelled)
        answer(client_of(ask), method);
}

static bool reads_objects(MethodId method) {
    return method == METHOD_PICK || method == METHOD_QUERY || method == METHOD_COLLIDE ||
           method == METHOD_GET || method == METHOD_LIST;
}

static void dispatch(Ask *ask) {
    Client *client = client_of(ask);
    World *world = client->session.world;
    Call *call = &ask->message.call;
    Piece piece = piece_of(&client->incoming);
    upload_join(&client->upload, call, &ask->message.arena, world->recorder ? &piece : NULL);
    batch_join(&client->batch, &client->upload, call, &ask->message.arena);
    if (call->error.code)
        return;
    world_tick(world);
    if (method_changes_scene(call->method)) {
        world_apply(world, call, &client->incoming, ask->message.request ? &ask->result : NULL);
        timeline_offer(world, &client->offer, call);
        if (world->recorder)
            session_await_disk(&client->session, MIN(DISK_BACKLOG, mem_limit() / 8), NULL);
    } else if (reads_objects(call->method)) {
        ask_wait_until(ask, client->session.waiters, scene_has_arrived, take_question);
    } else {
        take_question(ask);
    }
}

static void decode(Ask *ask) {
    const Incoming *in = &client_of(ask)->incoming;
    if (in->cut) {
        if (message_decode_head(&ask->message, in->data, in->size))
            error_set_no_memory(ask_error(ask));
        return;
    }
    bool before = mem_overdraft(in->size <= SMALL_MESSAGE || message_is_remove(in->data, in->size));
    message_decode(&ask->message, in->data, in->size, in->values);
    mem_overdraft(before);
}

static void prepare(Ask *ask) {
    const Incoming *in = &client_of(ask)->incoming;
    ask->message.call.preview = in->preview;
    batch_prepare(&ask->message.call, &ask->message.arena, piece_of(in), in->values);
    change_prepare(&ask->message.call, &ask->message.arena, in->block, in->size);
}

static void decode_and_prepare(Ask *ask) {
    decode(ask);
    prepare(ask);
}

// Has this call's object fetched from memory while the call is decoded, and prepares for the next.
static void expect(const Scene *scene, const Incoming *in) {
    char digits[10];
    scene_expect(scene, message_guess_id(in->data, in->size, digits));
    scene_expect_later(scene, message_guess_id(in->data + in->size, in->following, digits));
}

static void begin_call(Ask *ask) {
    const Client *client = client_of(ask);
    Call *call = &ask->message.call;
    if (client->incoming.size > LARGE_MESSAGE || client->incoming.values > LARGE_VALUES) {
        ask_work(ask, true, decode_and_prepare, dispatch);
        return;
    }
    expect(&client->session.world->scene, &client->incoming);
    decode(ask);
    if (!client->session.admitted && call->error.code != ERROR_BAD_MESSAGE &&
        (call->error.code || call->method != METHOD_HELLO))
        error_set(&call->error, ERROR_UNAUTHORIZED,
                  "this server needs a token: first call hello with it");
    ask_work(ask, change_is_slow(call), prepare, dispatch);
}

void client_receive(void *context, const Incoming *incoming) {
    Client *client = context;
    client->incoming = *incoming;
    ask_step(&client->session.ask, begin_call);
}

void *client_open(Desk *desk, Connection *connection) {
    Hall *hall = desk->hall;
    Client *client = mem_zalloc(sizeof *client);
    Seat *seat = client ? seat_create(hall, &client->session.subscriber, NULL) : NULL;
    if (!seat) {
        mem_release(client);
        return NULL;
    }
    client->desk = desk;
    client->session = (Session){.ask = {.net = hall->net, .connection = connection, .reply = reply},
                                .world = hall->world,
                                .waiters = &desk->waiters,
                                .subscriber = {.connection = connection},
                                .seat = seat,
                                .admitted = !*desk->options->token};
    connection_set_admitted(connection, client->session.admitted);
    hall->meter.clients++;
    return client;
}

void client_abandon(void *context) {
    Session *session = &((Client *)context)->session;
    session->ask.cancelled = true;
    if (session->seat->drawing)
        picture_cancel(session->seat->drawing);
}

void client_close(void *context) {
    Client *client = context;
    Session *session = &client->session;
    session_subscribe(session, 0);
    seat_leave(session->seat);
    timeline_withdraw(session->world, &client->offer);
    client->desk->hall->meter.clients--;
    upload_finish(&client->upload);
    batch_finish(&client->batch);
    VECTOR_FINISH(&session->failures);
    writer_finish(&session->ask.result);
    mem_release(client);
}
