/* The public calls. */
#include "clients/c/journal/platform.h"
#include "msgpack_values.h"
#include "pack_args.h"
#include "pack_columns.h"
#include "save_file.h"
#include "sender_thread.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SYNC_ROUNDS = 3 };

struct scast_client {
    scast_message message;
    scast_events events;
    msgpack_unpacked answer;
    scast_sender *sender; /* with drop or reconnect; without, the caller's thread uses `rpc` */
    scast_rpc rpc;
    unsigned forks; /* as counted when it connected */
    char lost[SCAST_ERROR_SIZE];
};

/* A forked child shares the socket with its parent, and has the locks in whatever state other
 * threads left them. So it touches nothing of the client, not even to free it. */
static bool is_usable(const scast_client *client) {
    if (client && client->forks == forks_so_far())
        return true;
    scast_fail(SCAST_DISCONNECTED, "%s",
               client ? "a client does not survive a fork; connect again in the child"
                      : "not connected");
    return false;
}

static void destroy(scast_client *client) {
    if (client->sender)
        scast_sender_destroy(client->sender);
    scast_rpc_close(&client->rpc);
    scast_events_finish(&client->events);
    scast_message_finish(&client->message);
    msgpack_unpacked_destroy(&client->answer);
    free(client);
}

static scast_options with_defaults(const scast_options *options) {
    scast_options chosen = options ? *options : (scast_options){.address = NULL};
    chosen.address = chosen.address ? chosen.address : "127.0.0.1:7733";
    chosen.token = chosen.token ? chosen.token : getenv("SPRITECAST_TOKEN");
    chosen.token = chosen.token ? chosen.token : "";
    return chosen;
}

static int64_t timeout_of(double seconds) {
    int64_t timeout = scast_nanoseconds(seconds);
    return timeout > 0 ? timeout : timeout < 0 ? SCAST_FOREVER : 60 * SCAST_SECOND;
}

scast_client *scast_connect(const scast_options *options) {
    scast_options chosen = with_defaults(options);
    scast_client *client = calloc(1, sizeof *client);
    if (!client || !scast_message_init(&client->message)) {
        free(client);
        scast_no_memory();
        return NULL;
    }
    client->forks = forks_so_far();
    scast_events_init(&client->events);
    client->rpc.events = &client->events;
    client->rpc.connection =
        (scast_connection){.fd = -1, .wakeup = -1, .timeout = timeout_of(chosen.timeout)};
    if (chosen.drop || chosen.reconnect)
        client->sender =
            scast_sender_create(&chosen, client->rpc.connection.timeout, &client->events);
    else
        scast_rpc_open(&client->rpc, chosen.address, chosen.token);
    if (client->sender || client->rpc.unpacker)
        return client;
    destroy(client);
    return NULL;
}

/* Half a message may be on the wire, so the connection is of no more use. */
static scast_status hang_up(scast_client *client) {
    scast_rpc_close(&client->rpc);
    (void)snprintf(client->lost, sizeof client->lost, "%s", scast_error());
    return SCAST_DISCONNECTED;
}

/* A call is begin, its argument map, then end. NULL, with the error set, without a connection. */
static scast_message *begin(scast_client *client, const char *method, bool wait) {
    if (!is_usable(client))
        return NULL;
    if (!client->sender && !client->rpc.unpacker) {
        scast_fail(SCAST_DISCONNECTED, "%s", client->lost);
        return NULL;
    }
    client->message.limit = client->sender ? scast_sender_limit(client->sender) : client->rpc.limit;
    scast_message_begin(&client->message, method, wait || client->sender);
    return &client->message;
}

static scast_status send_directly(scast_client *client, bool urgent, msgpack_unpacked *answer) {
    const msgpack_vrefbuffer *parts = &client->message.parts;
    size_t count = msgpack_vrefbuffer_veclen(parts);
    scast_connection_pace(&client->rpc.connection, urgent || answer || count > 1);
    if (scast_rpc_write(&client->rpc, msgpack_vrefbuffer_vec(parts), count) ||
        (answer && scast_rpc_await(&client->rpc, answer)))
        return hang_up(client);
    return answer ? scast_rpc_unwrap(answer) : SCAST_OK;
}

/* The last answer may hold this call's arguments, so it goes only now. */
static scast_status end(scast_client *client, const char *method, bool has_args, bool wait) {
    msgpack_unpacked answer = {0}, *wanted = wait ? &answer : NULL;
    scast_status status = client->message.status;
    if (!status && client->sender)
        status = scast_sender_send(client->sender, &client->message,
                                   scast_is_question(method, has_args), wanted);
    else if (!status)
        status = send_directly(client, strcmp(method, "step") == 0, wanted);
    scast_message_reset(&client->message);
    if (wait) {
        msgpack_unpacked_destroy(&client->answer);
        client->answer = answer;
    }
    return status;
}

static scast_status call_with_args(scast_client *client, const char *method, bool wait,
                                   const scast_arg *args) {
    scast_message *message = begin(client, method, wait);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_args(message, args, 0);
    return end(client, method, args && args->key, wait);
}

static scast_status call_with_object(scast_client *client, const char *method, bool wait,
                                     const scast_object *object, const scast_arg *args) {
    scast_message *message = begin(client, method, wait);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_object(message, object, args);
    return end(client, method, true, wait);
}

scast_status scast_close(scast_client *client) {
    if (!is_usable(client))
        return SCAST_DISCONNECTED;
    scast_status status = scast_sync(client);
    destroy(client);
    return status;
}

scast_status scast_call(scast_client *client, const char *method, const scast_arg *args) {
    return call_with_args(client, method, true, args);
}

scast_status scast_send(scast_client *client, const char *method, const scast_arg *args) {
    return call_with_args(client, method, false, args);
}

scast_status scast_create(scast_client *client, const scast_object *object) {
    return call_with_object(client, "create", true, object, NULL);
}

scast_status scast_update(scast_client *client, const scast_object *object) {
    return call_with_object(client, "update", false, object, NULL);
}

scast_status scast_update_rows(scast_client *client, const scast_object *object, size_t offset) {
    return call_with_object(client, "update", false, object,
                            SCAST_ARGS(scast_integer("offset", (int64_t)offset)));
}

scast_status scast_append(scast_client *client, const scast_object *object) {
    return call_with_object(client, "append", false, object, NULL);
}

scast_status scast_animate(scast_client *client, const scast_object *object,
                           const scast_arg *args) {
    return call_with_object(client, "animate", false, object, args);
}

scast_status scast_texture(scast_client *client, const scast_image *image) {
    if (!image || !image->id || !!image->image + !!image->pixels + scast_given(&image->values) != 1)
        return scast_fail(SCAST_INVALID,
                          "a texture needs an id, and either image or pixels or values");
    scast_message *message = begin(client, "texture", true);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_args(message, image->args, 2);
    scast_pack_text(message, "id");
    scast_pack_text(message, image->id);
    scast_pack_text(message, image->image ? "image" : image->pixels ? "pixels" : "values");
    size_t shape[] = {image->height, image->width, image->channels ? image->channels : 4};
    if (image->image)
        msgpack_pack_bin_with_body(&message->packer, image->image, image->image_size);
    else if (image->pixels)
        scast_pack_typed(message, SCAST_U8, 3, shape, image->pixels);
    else
        scast_pack_grid(message, "values", &image->values, image->height, image->width);
    return end(client, "texture", true, true);
}

static scast_status sync_once(scast_client *client) {
    scast_status status = scast_call(client, "sync", NULL);
    if (status)
        return status;
    const msgpack_object *errors = map_field(&client->answer.data, "errors");
    size_t count = errors->type == MSGPACK_OBJECT_ARRAY ? errors->via.array.size : 0;
    const msgpack_object *lost = map_field(item_at(errors, count - 1), "events");
    if (lost->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        scast_events_lose(&client->events, (size_t)lost->via.u64);
        count--;
    }
    status = client->sender ? scast_sender_report(client->sender) : SCAST_OK;
    if (status)
        return status;
    if (!count)
        return scast_events_report(&client->events);
    int64_t dropped = scast_integer_of(map_field(&client->answer.data, "dropped"), 0);
    return scast_and_more(scast_refusal(item_at(errors, 0)), count - 1 + (uint64_t)dropped);
}

/* What the server turns out to lack is sent before the next question, and then the objects that
 * must be drawn after it. */
scast_status scast_sync(scast_client *client) {
    for (int round = 1;; round++) {
        scast_status status = sync_once(client);
        if (status || !client->sender)
            return status;
        status = scast_sender_report_stale(client->sender);
        if (!status || round == SYNC_ROUNDS)
            return status;
    }
}

static const char *format_of(const char *path) {
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (!ending)
        return NULL;
    if (strcasecmp(ending, ".jpg") == 0 || strcasecmp(ending, ".jpeg") == 0)
        return "jpeg";
    return strcasecmp(ending, ".png") == 0 ? "png" : NULL;
}

scast_status scast_screenshot(scast_client *client, const char *path, const scast_arg *args) {
    const char *format = format_of(path);
    if (!format)
        return scast_fail(SCAST_INVALID, "a screenshot's path ends in .png, .jpg or .jpeg");
    scast_message *message = begin(client, "screenshot", true);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_args(message, args, 1);
    scast_pack_text(message, "format");
    scast_pack_text(message, format);
    scast_status status = end(client, "screenshot", true, true);
    if (status)
        return status;
    msgpack_object data = *map_field(&client->answer.data, "data");
    if (data.type != MSGPACK_OBJECT_BIN)
        return scast_fail(SCAST_REFUSED, "the server's answer holds no picture");
    return scast_save(path, data.via.bin.ptr, data.via.bin.size);
}

static bool read_event(scast_client *client, int64_t deadline, msgpack_unpacked *event) {
    while (!scast_events_take(&client->events, 0, event) && client->rpc.unpacker) {
        if (scast_rpc_read(&client->rpc, event, &(int64_t){0}))
            hang_up(client);
        else if (!scast_events_waiting(&client->events) &&
                 !scast_connection_wait(&client->rpc.connection, false, deadline))
            return false;
    }
    return event->zone;
}

const char *scast_event(scast_client *client, double seconds) {
    if (!is_usable(client))
        return NULL;
    int64_t deadline = scast_now() + scast_nanoseconds(seconds);
    msgpack_unpacked event = {0};
    if (!(client->sender ? scast_events_take(&client->events, deadline, &event)
                         : read_event(client, deadline, &event))) {
        msgpack_unpacked_destroy(&event);
        return NULL;
    }
    msgpack_unpacked_destroy(&client->answer);
    client->answer = (msgpack_unpacked){event.zone, *event_fields(&event.data)};
    return scast_terminated(item_at(&event.data, 1), event.zone);
}

static const msgpack_object *answer_at(const scast_client *client, const char *path) {
    return client && path ? scast_at(&client->answer.data, path) : &NIL_VALUE;
}

double scast_answer_number(scast_client *client, const char *path) {
    return scast_number_of(answer_at(client, path));
}

size_t scast_answer_numbers(scast_client *client, const char *path, size_t room, double *values) {
    return scast_numbers_of(answer_at(client, path), values ? room : 0, values);
}

int64_t scast_answer_integer(scast_client *client, const char *path, int64_t otherwise) {
    return scast_integer_of(answer_at(client, path), otherwise);
}

size_t scast_answer_integers(scast_client *client, const char *path, size_t room, int64_t *values) {
    return scast_integers_of(answer_at(client, path), values ? room : 0, values);
}

const char *scast_answer_text(scast_client *client, const char *path) {
    return client ? scast_terminated(answer_at(client, path), client->answer.zone) : NULL;
}
