// `hello`, `sync`, `subscribe`, `input` and `playback`.
#include "server/asks/asks.h"

#include "server/events.h"

// Its time depends on neither the token's bytes nor its length.
static bool is_token(const Options *options, Text given) {
    char padded[sizeof options->token] = {0};
    if (given.size >= sizeof padded || (given.size && memchr(given.data, 0, given.size)))
        return false;
    if (given.size)
        memcpy(padded, given.data, given.size);
    volatile unsigned difference = 0;
    for (size_t i = 0; i < sizeof padded; i++)
        difference |= (uint8_t)(padded[i] ^ options->token[i]);
    return !difference;
}

static void write_limits(Writer *writer, const Options *options) {
    const struct {
        const char *name;
        size_t value;
    } limits[] = {
        {"max_message", options->max_message},
        {"max_depth", LIMIT_DEPTH},
        {"max_values", LIMIT_VALUES},
        {"max_memory", options->max_memory},
        {"max_side", LIMIT_SIDE},
        {"max_pixels", LIMIT_PIXELS},
        {"max_frames", LIMIT_FRAMES},
        {"max_connections", LIMIT_CONNECTIONS},
    };
    write_map(writer, COUNT_OF(limits));
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        write_int(write_key(writer, limits[i].name), (int64_t)limits[i].value);
}

void ask_hello(Client *client) {
    const Server *server = client->server;
    const Arg *token = &client_args(client)[HELLO_TOKEN], *name = &client_args(client)[HELLO_NAME];
    if (*server->options.token &&
        (arg_given(token) ? !is_token(&server->options, token->text) : !client->admitted)) {
        error_set(client_error(client), ERROR_UNAUTHORIZED,
                  arg_given(token) ? "token: it is not this server's"
                                   : "token: this server needs one");
        return;
    }
    client->admitted = true;
    connection_set_admitted(client->connection, true);
    if (arg_given(name))
        client->name = text_show(name->text);
    bool before = mem_overdraft(true);
    Writer *result = &client->result;
    write_map(result, 7);
    write_string(write_key(result, "server"), "spritecast");
    write_string(write_key(result, "version"), SPRITECAST_VERSION);
    write_int(write_key(result, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(result, "backend"), painter_backend(server->display.painter));
    write_array(write_key(result, "size"), 2);
    write_int(result, server->scene.width);
    write_int(result, server->scene.height);
    write_array(write_key(result, "methods"), METHOD_COUNT);
    for (int method = 0; method < METHOD_COUNT; method++)
        write_string(result, METHODS[method].name);
    write_limits(write_key(result, "limits"), &server->options);
    mem_overdraft(before);
}

static void answer_sync(Client *client) {
    if (!client->message.request) // nobody would hear of the failures
        return;
    const Recorder *recorder = client->server->recorder;
    const Error *stopped =
        recorder && !client->told_of_recorder ? recorder_failure(recorder) : NULL;
    bool before = mem_overdraft(true);
    Writer *result = &client->result;
    events_flush(client);
    write_map(result, 2);
    write_array(write_key(result, "errors"), client->failures.count + (stopped != NULL));
    for (size_t i = 0; i < client->failures.count; i++)
        write_error(result, &client->failures.items[i].error,
                    client->failures.items[i].method.text);
    if (stopped)
        write_error(result, stopped, "sync");
    write_int(write_key(result, "dropped"), (int64_t)client->dropped_failures);
    mem_overdraft(before);
    client->told_of_recorder |= stopped != NULL;
    client->dropped_failures = 0;
    VECTOR_FINISH(&client->failures);
}

static void await_recording(Client *client) {
    client_await_disk(client, answer_sync);
}

void ask_sync(Client *client) {
    if (!arg_int(&client_args(client)[SYNC_FRAME])) {
        await_recording(client);
        return;
    }
    client->shot.supersample = 1;
    client_draw(client, await_recording);
}

void ask_subscribe(Client *client) {
    events_subscribe(client, (unsigned)arg_int(&client_args(client)[SUBSCRIBE_EVENTS]));
}

void ask_input(Client *client) {
    Server *server = client->server;
    const Arg *args = client_args(client);
    const Input *last = &server->viewer.pointer;
    Input input = {.type = (InputType)arg_int(&args[INPUT_TYPE]),
                   .x = arg_given(&args[INPUT_X]) ? args[INPUT_X].number[0] : last->x,
                   .y = arg_given(&args[INPUT_Y]) ? args[INPUT_Y].number[0] : last->y,
                   .button = (Button)arg_int(&args[INPUT_BUTTON]),
                   .delta = args[INPUT_DELTA].number[0],
                   .modifiers = (unsigned)arg_int(&args[INPUT_MODIFIERS])};
    const Arg *key = &args[INPUT_KEY];
    if (!picture_size(client, &args[INPUT_SIZE], &input.width, &input.height))
        return;
    if (input.type == INPUT_PRESS && (!arg_given(key) || !key->text.size || !*key->text.data)) {
        error_set(client_error(client), ERROR_INVALID_ARGUMENT,
                  "key: required with type \"key\", but missing");
        return;
    }
    if (arg_given(key))
        memcpy(input.key, key->text.data, key->text.size);
    if (!last->width && !arg_given(&args[INPUT_X]) &&
        !arg_given(&args[INPUT_Y])) { // it starts in the middle
        input.x = input.width / 2.0;
        input.y = input.height / 2.0;
    }
    client->sent_input = true;
    viewer_input(server, &input,
                 client->showing.frame ? &client->showing : &server->display.showing, false);
}

void ask_playback(Client *client) {
    Server *server = client->server;
    Player *player = server->player;
    const Arg *time = &client_args(client)[PLAYBACK_TIME],
              *step = &client_args(client)[PLAYBACK_STEP];
    const Arg *rate = &client_args(client)[PLAYBACK_RATE];
    Error *error = client_error(client);
    if (!player)
        error_set(error, ERROR_UNSUPPORTED, "playback needs a server that was started with --play");
    else if (arg_given(time) && arg_given(step))
        error_set(error, ERROR_INVALID_ARGUMENT, "step: expected time or step, got both");
    else if (arg_given(time))
        player_seek_time(player, time->number[0], error);
    else if (arg_given(step))
        player_seek_step(player, step->number[0], error);
    if (!player || error->code)
        return;
    if (arg_sent(rate))
        server_set_rate(server, rate->number[0]);
    Writer *result = &client->result;
    write_map(result, 5);
    write_number(write_key(result, "time"), player->moment);
    write_number(write_key(result, "duration"), player->duration);
    write_step(write_key(result, "step"), server->scene.stage.steps);
    write_int(write_key(result, "steps"), (int64_t)player->steps.count);
    write_number(write_key(result, "rate"), player->rate);
}
