// `hello`, `sync` and `subscribe`.
#include "server/asks/session.h"

#include "server/asks/questions.h"
#include "server/live/camera.h"
#include "server/seats/news.h"

// Its time depends on neither the token's bytes nor its length.
static bool is_token(const Greeting *greeting, Text given) {
    if (given.size >= greeting->token_room || (given.size && memchr(given.data, 0, given.size)))
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; i < greeting->token_room; i++)
        difference |= (uint8_t)((i < given.size ? given.data[i] : 0) ^ greeting->token[i]);
    return !difference;
}

static void write_limits(Writer *writer, const Greeting *greeting) {
    const struct {
        const char *name;
        size_t value;
    } limits[] = {
        {"max_message", greeting->max_message},
        {"max_depth", LIMIT_DEPTH},
        {"max_values", LIMIT_VALUES},
        {"max_memory", mem_limit()},
        {"max_side", LIMIT_SIDE},
        {"max_pixels", LIMIT_PIXELS},
        {"max_frames", LIMIT_FRAMES},
        {"max_connections", LIMIT_CONNECTIONS},
        {"max_text", LIMIT_TEXT},
        {"max_links", LIMIT_LINKS},
        {"max_trail", LIMIT_TRAIL},
        {"max_data", MOST_DATA},
        {"max_terms", LIMIT_TERMS},
        {"max_images", LIMIT_IMAGES},
        {"max_controls", MOST_CONTROLS},
    };
    write_map(writer, COUNT_OF(limits));
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        write_int(write_key(writer, limits[i].name), (int64_t)limits[i].value);
}

void ask_hello(Session *session, const Greeting *greeting) {
    Ask *ask = &session->ask;
    const Arg *token = &ask_args(ask)[HELLO_TOKEN], *name = &ask_args(ask)[HELLO_NAME];
    if (*greeting->token &&
        (arg_given(token) ? !is_token(greeting, token->text) : !session->admitted)) {
        error_set(ask_error(ask), ERROR_UNAUTHORIZED,
                  arg_given(token) ? "token: it is not this server's"
                                   : "token: this server needs one");
        return;
    }
    session->admitted = true;
    connection_set_admitted(ask->connection, true);
    if (arg_given(name))
        session->name = text_show(name->text);
    bool before = mem_overdraft(true);
    Writer *result = &ask->result;
    write_map(result, 7);
    write_string(write_key(result, "server"), "spritecast");
    write_string(write_key(result, "version"), SPRITECAST_VERSION);
    write_int(write_key(result, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(result, "backend"), greeting->backend);
    write_array(write_key(result, "size"), 2);
    write_int(result, session->world->scene.width);
    write_int(result, session->world->scene.height);
    write_array(write_key(result, "methods"), METHOD_COUNT);
    for (int method = 0; method < METHOD_COUNT; method++)
        write_string(result, METHODS[method].name);
    write_limits(write_key(result, "limits"), greeting);
    mem_overdraft(before);
}

static bool is_on_disk(Ask *ask) {
    const Session *session = CONTAINER(ask, Session, ask);
    return recorder_written(session->world->recorder) >= session->disk_position;
}

void session_await_disk(Session *session, uint64_t backlog, AskStep next) {
    const Recorder *recorder = session->world->recorder;
    if (recorder && recorder_queued(recorder) > backlog) {
        session->disk_position = recorder_queued(recorder) - backlog;
        ask_wait_until(&session->ask, session->waiters, is_on_disk, next);
    } else if (next) {
        next(&session->ask);
    }
}

static void write_lost_events(Writer *writer, size_t count) {
    Error error;
    error_set(&error, ERROR_LIMIT_EXCEEDED,
              "%zu events were lost, as this client left too many unread", count);
    write_map(writer, 4);
    write_string(write_key(writer, "code"), "limit_exceeded");
    write_string(write_key(writer, "message"), error.message);
    write_string(write_key(writer, "method"), "sync");
    write_int(write_key(writer, "events"), (int64_t)count);
}

static void answer_sync(Ask *ask) {
    Session *session = CONTAINER(ask, Session, ask);
    World *world = session->world;
    if (!ask->message.request) // nobody would hear of the failures
        return;
    const Error *stopped =
        world->recorder && !session->told_of_recorder ? recorder_failure(world->recorder) : NULL;
    world_announce_camera(world);
    events_flush(world->events, &session->subscriber);
    news_poll(session->seat, true);
    bool before = mem_overdraft(true);
    Writer *result = &ask->result;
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
    mem_overdraft(before);
    session->told_of_recorder |= stopped != NULL;
    session->dropped_failures = session->subscriber.lost = 0;
    VECTOR_FINISH(&session->failures);
}

static void await_recording(Ask *ask) {
    session_await_disk(CONTAINER(ask, Session, ask), 0, answer_sync);
}

void ask_sync(Session *session) {
    Ask *ask = &session->ask;
    if (arg_int(&ask_args(ask)[SYNC_FRAME]))
        ask_draw(ask, session->seat,
                 (PictureOrder){.supersample = 1, .scale = 1, .destination = TO_NOWHERE},
                 await_recording);
    else
        await_recording(ask);
}

void session_subscribe(Session *session, unsigned events) {
    World *world = session->world;
    unsigned before = session->subscriber.events;
    if (!events && !before)
        return;
    bool keys_heard = events_heard(world->events, EVENT_KEY);
    world_will_be_heard(world);
    events_subscribe(world->events, &session->subscriber, events);
    news_subscribed(session->seat, before);
    world->version += keys_heard != events_heard(world->events, EVENT_KEY); // the help says so
}

void ask_subscribe(Session *session) {
    session_subscribe(session, (unsigned)arg_int(&ask_args(&session->ask)[SUBSCRIBE_EVENTS]));
}
