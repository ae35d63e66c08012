// A summary as one batch, in as many parts as it needs. What a batch cannot hold goes between them:
// the subscription, and all but the last part of an upload.
#include "clients/c/journal/summary.h"

#include "server/methods/encoder/encoder.h"

enum {
    ENVELOPE = 64,       // of a batch, around its calls
    PART_SIZE = 4 << 20, // past this, a part of the batch takes no more calls
    NOTIFICATION_HEAD = 2,
};

// A message without its head.
typedef struct Packet {
    MsgpackWriter body;
    size_t calls; // of the batch; 0 for a request of its own
} Packet;

typedef struct Packets {
    DYN_ARRAY(Packet) list;
    size_t room; // for a body
    uint32_t calls;
    Effects *effects;
    Touch touch;        // of the calls that come now
    MsgpackWriter held; // a `create`, which is an early part if another follows
    bool failed;
} Packets;

static void write_without_head(MsgpackWriter *writer, const MsgpackWriter *call) {
    for (size_t i = 0, head = NOTIFICATION_HEAD; i <= 2 * call->attachments.count; i++) {
        Text piece = writer_piece(call, i);
        size_t skip = MIN(head, piece.size);
        head -= skip;
        write_attached(writer, piece.data + skip, piece.size - skip,
                       i % 2 ? call->attachments.items[i / 2].owner : call->bytes.items);
    }
}

// The packet that a call joins, or a new one. NULL when memory runs out.
static Packet *packet_for(Packets *packets, size_t size, bool alone) {
    if (!alone && packets->list.count) {
        Packet *last = &packets->list.items[packets->list.count - 1];
        if (last->calls && last->body.size + size <= MIN(packets->room, PART_SIZE))
            return last;
    }
    return DYN_ARRAY_PUSH(&packets->list, (Packet){0})
               ? &packets->list.items[packets->list.count - 1]
               : NULL;
}

static void add_call(Packets *packets, const MsgpackWriter *call, bool alone) {
    Packet *last = packets->failed || call->failed ? NULL : packet_for(packets, call->size, alone);
    packets->failed = !last;
    if (!last)
        return;
    if (!alone) {
        write_array(&last->body, 2);
        last->calls++;
        packets->touch.call = packets->calls++;
        effects_add(packets->effects, packets->touch);
    }
    write_without_head(&last->body, call);
    packets->failed |= last->body.failed;
}

static void add_held(Packets *packets, bool is_early_part) {
    if (packets->held.size)
        add_call(packets, &packets->held, is_early_part);
    writer_finish(&packets->held);
}

static bool take_call(void *context, const MsgpackWriter *call) {
    Packets *packets = context;
    Text method = {(const char *)call->bytes.items + NOTIFICATION_HEAD + 1,
                   call->bytes.items[NOTIFICATION_HEAD] & 0x1f};
    bool creates = text_is(method, METHODS[METHOD_CREATE].name);
    add_held(packets, creates);
    if (creates)
        write_writer(&packets->held, call);
    else
        add_call(packets, call, false);
    return !packets->failed;
}

static bool fits(void *packets, const MsgpackWriter *call) {
    return call->size <= ((const Packets *)packets)->room;
}

static bool encode_removal(const Resource *resource, CallSink sink) {
    if (resource->kind == RESOURCE_SERIES) {
        MsgpackWriter writer = {0};
        OpenMap args = call_open(&writer, METHOD_SAMPLES);
        write_text(map_add(args, SAMPLES_NAME), resource->id);
        write_bool(map_add(args, SAMPLES_REPLACE), true);
        return call_send(&writer, sink);
    }
    int key = resource->kind == RESOURCE_TEXTURE   ? REMOVE_TEXTURE
              : resource->kind == RESOURCE_MESH    ? REMOVE_MESH
              : resource->kind == RESOURCE_CONTROL ? REMOVE_CONTROL
                                                   : REMOVE_ID;
    return encode_remove(key, resource->id, sink);
}

static bool encode_timeline(const Arg *timeline, CallSink sink) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_TIMELINE);
    for (int key = 0; key < METHOD_TIMELINE_KEY_COUNT; key++) {
        if (!arg_given(&timeline[key]))
            write_nil(map_add(args, key));
        else if (args.keys[key].type == KEY_BOOL)
            write_bool(map_add(args, key), arg_int(&timeline[key]));
        else
            write_number(map_add(args, key), timeline[key].number[0]);
    }
    return call_send(&writer, sink);
}

static bool encode_item(const Summary *summary, const SummaryItem *item, size_t part_rows,
                        CallSink sink) {
    const Resource *resource = item->resource;
    const SceneSettings *settings = &summary->state.settings;
    Control control;
    if (!item->present)
        return encode_removal(resource, sink);
    switch (resource->kind) {
    case RESOURCE_CLOCK:
        return encode_clock(&summary->state, sink);
    case RESOURCE_OBJECT:
        return encode_object_in_parts(&item->object, part_rows, !item->is_new, sink);
    case RESOURCE_CONTROL:
        return controls_find(settings->controls, resource->id, &control) &&
               encode_control(&control, sink);
    case RESOURCE_SERIES:
        return encode_series(series_find(settings->series, resource->id), resource->replaces,
                             part_rows, sink);
    case RESOURCE_VIEW:
        return encode_view(&settings->view_settings, summary->view_keys, sink);
    case RESOURCE_CAMERA:
        return encode_camera(&summary->state, sink);
    case RESOURCE_TIMELINE:
        return encode_timeline(summary->timeline, sink);
    default:
        return !item->call || sink.take(sink.context, item->call);
    }
}

static void refuse(Packets *packets, const char *why) {
    Error error;
    error_set(&error, ERROR_LIMIT_EXCEEDED, "%s", why);
    packets->touch.error = mem_copy(&error, sizeof error);
    effects_add(packets->effects, packets->touch);
}

#define TOO_LARGE "a call cannot be split to fit the server's --max-message"

static void add_item(Packets *packets, const Summary *summary, const SummaryItem *item) {
    packets->touch = (Touch){item->resource, .method = item->present ? METHOD_BATCH : METHOD_REMOVE,
                             .accepted = true, .whole = true, .is_new = item->is_new};
    // With the usual limit, only thousands of long texts in each of many columns would not fit.
    bool may_overflow =
        packets->room < LIMIT_MESSAGE - ENVELOPE || item->call ||
        (item->object.object.sprites && item->object.object.sprites->data_count > 4);
    size_t part_rows = BLOCK_ROWS;
    while (may_overflow && part_rows &&
           !encode_item(summary, item, part_rows, (CallSink){fits, packets}))
        part_rows /= 2;
    if (!part_rows) {
        refuse(packets, TOO_LARGE);
    } else if (item->resource->kind == RESOURCE_SUBSCRIPTION && item->call) {
        add_call(packets, item->call, true);
    } else {
        packets->failed |= !encode_item(summary, item, part_rows, (CallSink){take_call, packets});
        add_held(packets, false);
    }
}

static void add_all(Packets *packets, const Summary *summary) {
    const SummaryItem *item = summary->items.items;
    size_t count = summary->items.count;
    for (; count && item->resource->kind <= RESOURCE_CLOCK; count--)
        add_item(packets, summary, item++);
    for (size_t i = 0; i < summary->foreign.count; i++) {
        const ForeignCall *foreign = &summary->foreign.items[i];
        packets->touch = (Touch){.method = foreign->method, .accepted = foreign->sweeps};
        if (foreign->method != METHOD_CAMERA)
            add_call(packets, foreign->call, foreign->is_early_part);
    }
    // The mark comes before the objects, whose trails have it already.
    packets->touch = (Touch){.method = METHOD_STEP, .accepted = true};
    if (summary->marks)
        packets->failed |= !encode_step(&summary->state.settings, (CallSink){take_call, packets});
    for (; count; count--)
        add_item(packets, summary, item++);
    packets->touch = (Touch){.method = METHOD_CAMERA};
    for (size_t i = 0; i < summary->foreign.count; i++)
        if (summary->foreign.items[i].method == METHOD_CAMERA)
            add_call(packets, summary->foreign.items[i].call, false);
}

static void write_packets(const Packets *packets, MsgpackWriter *output) {
    size_t part = 0, parts = 0;
    for (size_t i = 0; i < packets->list.count; i++)
        parts += packets->list.items[i].calls > 0;
    for (size_t i = 0; i < packets->list.count; i++) {
        const Packet *packet = &packets->list.items[i];
        write_array(output, 4);
        write_int(output, 0);
        write_int(output, 0);
        if (packet->calls) {
            write_string(output, METHODS[METHOD_BATCH].name);
            write_array(output, 1);
            OpenMap args = map_open(output, METHODS[METHOD_BATCH].keys);
            if (packets->list.count > 1)
                write_numbers(map_add(args, BATCH_PART), (double[]){(double)part++, (double)parts},
                              2);
            write_array(map_add(args, BATCH_CALLS), packet->calls);
        }
        write_writer(output, &packet->body);
    }
}

size_t summary_write(const Summary *summary, size_t limit, MsgpackWriter *output,
                     Effects *effects) {
    Packets packets = {.room = limit - ENVELOPE, .effects = effects, .failed = summary->failed};
    if (!packets.failed)
        add_all(&packets, summary);
    if (!packets.failed)
        write_packets(&packets, output);
    effects->failed |= packets.failed;
    size_t count = packets.failed ? 0 : packets.list.count;
    for (size_t i = 0; i < packets.list.count; i++)
        writer_finish(&packets.list.items[i].body);
    DYN_ARRAY_FINISH(&packets.list);
    return count;
}
