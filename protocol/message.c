#include "protocol/message.h"

#include "base/dynamic_array.h"
#include "protocol/msgpack_value.h"

#include <math.h>

static void find_method(Call *call) {
    for (call->method = 0; call->method < METHOD_COUNT; call->method++)
        if (text_is(call->name, METHODS[call->method].name))
            return;
    Guess guess = {.typed = call->name};
    for (int i = 0; i < METHOD_COUNT; i++)
        guess_offer(&guess, METHODS[i].name);
    error_set(&call->error, ERROR_UNKNOWN_METHOD, "unknown method \"%s\"%s",
              text_show(call->name).text, guess.hint);
}

static bool not_rpc(Message *message, const char *why) {
    return FAIL(&message->call.error, ERROR_BAD_MESSAGE, "not a MessagePack-RPC call: %s", why);
}

static bool read_id(Message *message, const msgpack_object *value) {
    double number;
    if (!value_number(value, &number) || number != floor(number))
        return false;
    message->negative_id = number < 0;
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
        value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        message->id = value->via.u64;
    else if (fabs(number) < 0x1p63)
        message->id = (uint64_t)(int64_t)number;
    else
        return false;
    return true;
}

// `count` is the length of the whole message; only its last part may be missing from `parts`.
static bool read_head(Message *message, const msgpack_object *parts, size_t count) {
    double type;
    message->request = count == 4;
    if (!value_number(&parts[0], &type) || type != (message->request ? 0 : 2))
        return not_rpc(message, "expected [0, msgid, method, [args]] or [2, method, [args]]");
    if (message->request && !read_id(message, &parts[1]))
        return not_rpc(message, "msgid is not an integer");
    if (!value_text(&parts[count - 2], &message->call.name))
        return not_rpc(message, "the method is not a string");
    find_method(&message->call);
    return true;
}

bool message_decode_head(Message *message, const uint8_t *data, size_t size) {
    // The scan has seen an array of 3 or 4, in one of its three encodings.
    size_t at = data[0] == 0xdc ? 3 : data[0] == 0xdd ? 5 : 1, count = data[at - 1] & 0x0f;
    msgpack_object parts[3] = {0};
    for (size_t i = 0; i + 1 < count && at < size; i++) {
        uint8_t byte = data[at];
        if ((byte >= 0x80 && byte < 0xa0) || (byte >= 0xdc && byte < 0xe0))
            break; // an array or a map, which would allocate
        if (msgpack_unpack_next(&message->unpacked, (const char *)data, size, &at) !=
            MSGPACK_UNPACK_SUCCESS)
            break;
        parts[i] = message->unpacked.data;
    }
    return read_head(message, parts, count);
}

bool message_is_remove(const uint8_t *data, size_t size) {
    Message head = {0};
    bool is_remove = message_decode_head(&head, data, size) && head.call.method == METHOD_REMOVE;
    message_finish(&head);
    return is_remove;
}

Text message_peek_id(const uint8_t *data, size_t size, char digits[10]) {
    enum { HEAD = 24, KEY_AND_INTEGER = 8 };
    size_t searched = size > KEY_AND_INTEGER ? MIN(size - KEY_AND_INTEGER, HEAD) : 0;
    const uint8_t *key = memchr(data, 0xa2, searched); // a string of two bytes
    if (!key || key[1] != 'i' || key[2] != 'd')
        return (Text){0};
    const uint8_t *value = key + 3;
    size_t left = (size_t)(data + size - value) - 1;
    if (*value >= 0xa0 && *value < 0xc0)
        return (Text){(const char *)value + 1, MIN(*value & 0x1fU, left)};
    uint32_t number = *value < 0x80 ? *value : 0;
    for (int i = 0; *value >= 0xcc && *value <= 0xce && i < 1 << (*value - 0xcc); i++)
        number = number << 8 | value[1 + i];
    size_t start = 10;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    return (Text){digits + start, 10 - start};
}

static bool decode_args(Call *call, const msgpack_object *args, bool inner, Arena *arena) {
    const msgpack_object *map = args;
    if (args->type == MSGPACK_OBJECT_ARRAY && args->via.array.size <= 1)
        map = args->via.array.size ? args->via.array.ptr : NULL;
    else if (!inner && args->type != MSGPACK_OBJECT_NIL)
        return value_mismatch(args, "args", "an array of one map", &call->error);
    if (map && map->type == MSGPACK_OBJECT_NIL) // no arguments, and not every key as nil
        map = NULL;
    if (map && map->type != MSGPACK_OBJECT_MAP)
        return value_mismatch(map, "args", "a map", &call->error);
    call->args = schema_decode(METHODS[call->method].keys, map, arena, &call->error);
    return call->args;
}

static void decode_inner(Call *call, const msgpack_object *pair, Arena *arena) {
    call->method = METHOD_COUNT;
    call->name = text_of("batch");
    if (pair->type != MSGPACK_OBJECT_ARRAY || pair->via.array.size != 2 ||
        !value_text(&pair->via.array.ptr[0], &call->name)) {
        value_mismatch(pair, "calls", "[method, args]", &call->error);
        return;
    }
    find_method(call);
    if (call->error.code)
        return;
    if (call->method == METHOD_BATCH)
        error_set(&call->error, ERROR_INVALID_ARGUMENT, "calls: a batch cannot be nested");
    else if (!method_changes_scene(call->method))
        error_set(&call->error, ERROR_INVALID_ARGUMENT,
                  "calls: a batch holds only methods that change the scene, not \"%s\"",
                  METHODS[call->method].name);
    else
        decode_args(call, &pair->via.array.ptr[1], true, arena);
}

static void decode_batch(Call *call, Arena *arena) {
    const msgpack_object_array *list = &call->args[BATCH_CALLS].list;
    call->inner = arena_alloc(arena, list->size * sizeof(Call));
    if (!call->inner) {
        error_set_no_memory(&call->error);
        return;
    }
    for (; call->inner_count < list->size; call->inner_count++)
        decode_inner(&call->inner[call->inner_count], &list->ptr[call->inner_count], arena);
}

bool message_decode(Message *message, const uint8_t *data, size_t size, size_t values) {
    Call *call = &message->call;
    size_t at = 0;
    if (mem_charge(values * sizeof(msgpack_object)))
        message->charged = values * sizeof(msgpack_object);
    if (!message->charged || msgpack_unpack_next(&message->unpacked, (const char *)data, size,
                                                 &at) != MSGPACK_UNPACK_SUCCESS) {
        if (!message_decode_head(message, data, size))
            return false;
        error_set_no_memory(&call->error);
        return true;
    }
    const msgpack_object_array *parts = &message->unpacked.data.via.array;
    if (!read_head(message, parts->ptr, parts->size))
        return false;
    if (!call->error.code &&
        decode_args(call, &parts->ptr[parts->size - 1], false, &message->arena) &&
        call->method == METHOD_BATCH)
        decode_batch(call, &message->arena);
    return true;
}

void message_finish(Message *message) {
    arena_finish(&message->arena);
    msgpack_unpacked_destroy(&message->unpacked);
    mem_refund(message->charged);
    *message = (Message){0};
}
