#include "server/client.h"

#include "base/log.h"
#include "server/asks/asks.h"
#include "server/events.h"
#include "server/methods/changes.h"

// A message up to the first size is decoded even on a full server; one over the second, on a
// worker.
enum {
    SMALL_MESSAGE = 4096,
    LARGE_MESSAGE = 1 << 18,
    LARGE_VALUES = 1 << 13,
    DISK_BACKLOG = 32 << 20
};

static const ClientStep ASKS[METHOD_COUNT] = {
    [METHOD_HELLO] = ask_hello,
    [METHOD_SYNC] = ask_sync,
    [METHOD_SCREENSHOT] = ask_screenshot,
    [METHOD_PICK] = ask_pick,
    [METHOD_QUERY] = ask_query,
    [METHOD_COLLIDE] = ask_collide,
    [METHOD_GET] = ask_get,
    [METHOD_LIST] = ask_list,
    [METHOD_STATS] = ask_stats,
    [METHOD_SUBSCRIBE] = ask_subscribe,
    [METHOD_INPUT] = ask_input,
    [METHOD_PLAYBACK] = ask_playback,
};

void *client_open(void *context, Connection *connection) {
    Server *server = context;
    Client *client = mem_zalloc(sizeof *client);
    if (!client)
        return NULL;
    client->server = server;
    client->connection = connection;
    client->admitted = !*server->options.token;
    connection_set_admitted(connection, client->admitted);
    list_append(&server->clients, &client->link);
    server->client_count++;
    return client;
}

void client_close(void *context) {
    Client *client = context;
    events_subscribe(client, 0);
    list_remove(&client->link);
    client->server->client_count--;
    VECTOR_FINISH(&client->failures);
    writer_finish(&client->result);
    mem_release(client);
}

static void note_failure(Client *client, const Call *call) {
    Server *server = client->server;
    Failure failure = {call->error, text_show(call->name)};
    error_set(&server->refusal, call->error.code, "%s: %s", failure.method.text,
              call->error.message);
    server->refusal_time = seconds_now();
    if (client->message.request)
        return;
    log_limited("%s%s%s: %s", connection_name(client->connection), *client->name.text ? " " : "",
                client->name.text, server->refusal.message);
    if (client->failures.count == LIMIT_KEPT_ERRORS || !VECTOR_PUSH(&client->failures, failure))
        client->dropped_failures++;
    Writer *event = event_begin(client, EVENT_ERROR);
    if (event)
        write_error(event, &failure.error, failure.method.text);
}

static void reply(Client *client) {
    Message *message = &client->message;
    Call *call = &message->call;
    if (client->result.failed && !call->error.code)
        error_set_no_memory(&call->error);
    if (call->error.code == ERROR_BAD_MESSAGE ||
        (call->error.code == ERROR_UNAUTHORIZED && !message->request)) {
        connection_refuse(client->connection, &call->error);
        return;
    }
    if (message->request) {
        Writer *output = connection_output(client->connection);
        write_response_head(output, message);
        write_error(output, &call->error, NULL);
        if (client->result.size && !call->error.code)
            write_writer(output, &client->result);
        else
            write_nil(output);
    }
    if (call->error.code == ERROR_UNAUTHORIZED) {
        log_limited("%s: closed: %s", connection_name(client->connection), call->error.message);
        connection_end(client->connection);
    } else if (call->error.code) {
        note_failure(client, call);
    }
    for (size_t i = 0; !call->error.code && i < call->inner_count; i++)
        if (call->inner[i].error.code)
            note_failure(client, &call->inner[i]);
}

static void run_step(Client *client, ClientStep step) {
    client->waiting = false;
    if (step)
        step(client);
    if (client->waiting)
        return;
    bool before = mem_overdraft(true);
    reply(client);
    mem_overdraft(before);
    message_finish(&client->message);
    writer_reset(&client->result);
    shot_finish(&client->shot);
    if (client->held) {
        client->held = false;
        connection_resume(client->connection);
    }
}

static void wait_for(Client *client, ClientStep next) {
    client->waiting = client->held = true;
    client->next = next;
    connection_hold(client->connection);
}

static void run_job(Job *job) {
    Client *client = CONTAINER(job, Client, job);
    client->work(client);
}

static void end_job(Job *job) {
    Client *client = CONTAINER(job, Client, job);
    run_step(client, client->next);
}

void client_work(Client *client, bool slow, ClientStep work, ClientStep next) {
    client->work = work;
    client->job = (Job){run_job, end_job};
    if (slow && net_work(client->server->net, &client->job)) {
        wait_for(client, next);
        return;
    }
    work(client);
    if (next)
        next(client);
}

static void end_shot(Shot *shot) {
    Client *client = CONTAINER(shot, Client, shot);
    if (!shot->image.pixels)
        error_set_no_memory(client_error(client));
    run_step(client, shot->image.pixels ? client->next : NULL);
}

void client_draw(Client *client, ClientStep next) {
    client->shot.done = end_shot;
    wait_for(client, next);
    display_request(&client->server->display, &client->shot);
}

static void await_position(Client *client, uint64_t position, ClientStep next) {
    if (position && recorder_written(client->server->recorder) < position) {
        client->disk_position = position;
        list_append(&client->server->disk_waiters, &client->disk_wait);
        wait_for(client, next);
    } else if (next) {
        next(client);
    }
}

void client_await_disk(Client *client, ClientStep next) {
    const Recorder *recorder = client->server->recorder;
    await_position(client, recorder ? recorder_queued(recorder) : 0, next);
}

void clients_poll(Server *server) {
    LIST_EACH(link, &server->disk_waiters) {
        Client *client = CONTAINER(link, Client, disk_wait);
        if (recorder_written(server->recorder) < client->disk_position)
            continue;
        list_remove(link);
        run_step(client, client->next);
    }
}

void *client_task(Client *client, size_t size) {
    bool before = mem_overdraft(true);
    client->task = arena_alloc(&client->message.arena, size);
    mem_overdraft(before);
    if (!client->task)
        error_set_no_memory(client_error(client));
    return client->task;
}

void *client_keep(Client *client, const void *block) {
    void *kept = arena_hold(&client->message.arena, block);
    if (!kept)
        error_set_no_memory(client_error(client));
    return kept;
}

// While a recording plays, a client may only change how it is seen.
static void check_playback(Player *player, Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        check_playback(player, &call->inner[i]);
    if (!call_has_effect(call) || call->method == METHOD_BATCH || call->method == METHOD_CAMERA)
        return;
    if (call->method != METHOD_VIEW)
        error_set(
            &call->error, ERROR_UNSUPPORTED,
            "this server is playing a recording, so only camera, view and playback change it");
    for (int key = 0; !call->error.code && key < VIEW_COUNT; key++)
        player->own_view |= (unsigned)arg_sent(&call->args[key]) << key;
}

static bool sets_camera(const Call *call) {
    for (size_t i = 0; i < call->inner_count; i++)
        if (sets_camera(&call->inner[i]))
            return true;
    return call->method == METHOD_CAMERA && call_has_effect(call);
}

static void apply_change(Client *client) {
    Server *server = client->server;
    Scene *scene = &server->scene;
    Call *call = &client->message.call;
    const Incoming *incoming = &client->incoming;
    server_tick(server);
    if (server->player)
        check_playback(server->player, call);
    if (call->method == METHOD_CAMERA) // it starts from, or returns, the camera that is on show
        server_camera(server, scene->width, scene->height);
    Moment moment = {scene->wall, scene->time};
    change_apply(scene, call, client->message.request ? &client->result : NULL);
    if (server->player)
        server->player->own_camera |= sets_camera(call);
    if (!server->recorder)
        return;
    recorder_add_call(server->recorder, moment, call,
                      (Text){(const char *)incoming->data, incoming->size}, incoming->block);
    uint64_t queued = recorder_queued(server->recorder),
             backlog = MIN(DISK_BACKLOG, mem_limit() / 8);
    await_position(client, queued > backlog ? queued - backlog : 0, NULL);
}

static void prepare(Client *client) {
    change_prepare(&client->message.call, &client->message.arena, client->incoming.block,
                   client->incoming.size);
}

static void decode(Client *client) {
    const Incoming *in = &client->incoming;
    if (in->cut) {
        if (message_decode_head(&client->message, in->data, in->size))
            error_set_no_memory(client_error(client));
        return;
    }
    bool before = mem_overdraft(in->size <= SMALL_MESSAGE || message_is_remove(in->data, in->size));
    message_decode(&client->message, in->data, in->size, in->values);
    mem_overdraft(before);
}

static void decode_and_prepare(Client *client) {
    decode(client);
    prepare(client);
}

static void dispatch(Client *client) {
    Call *call = &client->message.call;
    if (call->error.code)
        return;
    if (method_changes_scene(call->method)) {
        apply_change(client);
    } else {
        server_tick(client->server);
        ASKS[call->method](client);
    }
}

static void begin_call(Client *client) {
    Call *call = &client->message.call;
    if (client->incoming.size > LARGE_MESSAGE || client->incoming.values > LARGE_VALUES) {
        client_work(client, true, decode_and_prepare, dispatch);
        return;
    }
    decode(client);
    if (!client->admitted && call->error.code != ERROR_BAD_MESSAGE &&
        (call->error.code || call->method != METHOD_HELLO))
        error_set(&call->error, ERROR_UNAUTHORIZED,
                  "this server needs a token: first call hello with it");
    client_work(client, change_is_slow(call), prepare, dispatch);
}

void client_receive(void *context, const Incoming *incoming) {
    Client *client = context;
    client->incoming = *incoming;
    run_step(client, begin_call);
}
