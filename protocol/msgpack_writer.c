#include "protocol/msgpack_writer.h"

#include "base/color.h"

enum { SMALL = 1 << 16 };

static void release_attachments(MsgpackWriter *writer) {
    for (size_t i = 0; i < writer->attachments.count; i++)
        mem_release(writer->attachments.items[i].owner);
    writer->attachments.count = 0;
}

void writer_finish(MsgpackWriter *writer) {
    release_attachments(writer);
    DYN_ARRAY_FINISH(&writer->attachments);
    DYN_ARRAY_FINISH(&writer->bytes);
    *writer = (MsgpackWriter){.over_budget = writer->over_budget};
}

void writer_reset(MsgpackWriter *writer) {
    release_attachments(writer);
    if (writer->bytes.capacity >= SMALL)
        DYN_ARRAY_FINISH(&writer->bytes);
    writer->bytes.count = writer->size = 0;
    writer->failed = false;
}

Text writer_piece(const MsgpackWriter *writer, size_t index) {
    const Attachment *attachments = writer->attachments.items;
    size_t i = index / 2;
    if (index % 2)
        return (Text){attachments[i].data, attachments[i].size};
    size_t from = i ? attachments[i - 1].offset : 0;
    size_t to = i < writer->attachments.count ? attachments[i].offset : writer->bytes.count;
    return to > from ? (Text){(const char *)writer->bytes.items + from, to - from} : (Text){"", 0};
}

static void make_room(MsgpackWriter *writer, size_t bytes, size_t attachments) {
    bool before = writer->over_budget && mem_allow_over_budget(true);
    writer->failed =
        writer->failed || !DYN_ARRAY_RESERVE(&writer->bytes, writer->bytes.count + bytes) ||
        !DYN_ARRAY_RESERVE(&writer->attachments, writer->attachments.count + attachments);
    if (writer->over_budget)
        mem_allow_over_budget(before);
}

void write_raw(MsgpackWriter *writer, const void *data, size_t size) {
    if (writer->bytes.count + size > writer->bytes.capacity)
        make_room(writer, size, 0);
    if (writer->failed || !data || !size)
        return;
    memcpy(writer->bytes.items + writer->bytes.count, data, size);
    writer->bytes.count += size;
    writer->size += size;
}

void write_attached(MsgpackWriter *writer, const void *data, size_t size, const void *owner) {
    if (size < SMALL || !owner) {
        write_raw(writer, data, size);
        return;
    }
    make_room(writer, 0, 1);
    if (writer->failed)
        return;
    writer->attachments.items[writer->attachments.count++] =
        (Attachment){writer->bytes.count, data, mem_retain(owner), size};
    writer->size += size;
}

void write_writer(MsgpackWriter *writer, const MsgpackWriter *other) {
    for (size_t i = 0; i <= 2 * other->attachments.count; i++) {
        Text piece = writer_piece(other, i);
        write_attached(writer, piece.data, piece.size,
                       i % 2 ? other->attachments.items[i / 2].owner : other->bytes.items);
    }
    writer->failed |= other->failed;
}

static int take_bytes(void *writer, const char *data, size_t size) {
    write_raw(writer, data, size);
    return 0;
}

#define PACKER(writer) (&(msgpack_packer){writer, take_bytes})

void write_nil(MsgpackWriter *writer) {
    msgpack_pack_nil(PACKER(writer));
}

void write_bool(MsgpackWriter *writer, bool value) {
    (value ? msgpack_pack_true : msgpack_pack_false)(PACKER(writer));
}

void write_int(MsgpackWriter *writer, int64_t value) {
    msgpack_pack_int64(PACKER(writer), value);
}

void write_number(MsgpackWriter *writer, double value) {
    msgpack_pack_double(PACKER(writer), value);
}

void write_exact(MsgpackWriter *writer, ExactNumber value, bool integer) {
    if (!(integer || value.low != 0) || !exact_is_integer(value))
        write_number(writer, value.high);
    else if (value.high < 0)
        write_int(writer, (int64_t)exact_bits(value));
    else
        msgpack_pack_uint64(PACKER(writer), exact_bits(value));
}

void write_numbers(MsgpackWriter *writer, const double *values, size_t count) {
    write_array(writer, count);
    for (size_t i = 0; i < count; i++)
        write_number(writer, values[i]);
}

void write_color(MsgpackWriter *writer, uint32_t color) {
    write_array(writer, 4);
    for (int i = 0; i < 4; i++)
        write_number(writer, color_channel(color, i) / 255.0);
}

void write_text(MsgpackWriter *writer, Text text) {
    msgpack_pack_str(PACKER(writer), text.size);
    write_raw(writer, text.data, text.size);
}

void write_string(MsgpackWriter *writer, const char *string) {
    write_text(writer, text_of(string));
}

void write_object(MsgpackWriter *writer, const msgpack_object *object) {
    msgpack_pack_object(PACKER(writer), *object);
}

void write_array(MsgpackWriter *writer, size_t count) {
    msgpack_pack_array(PACKER(writer), count);
}

void write_map(MsgpackWriter *writer, size_t count) {
    msgpack_pack_map(PACKER(writer), count);
}

static void write_bytes(MsgpackWriter *writer, const void *data, size_t size, const void *owner) {
    writer->failed |= size > UINT32_MAX;
    msgpack_pack_bin(PACKER(writer), size);
    write_attached(writer, data, size, owner);
}

void write_block(MsgpackWriter *writer, const void *block, size_t size) {
    write_bytes(writer, block, size, block);
}

void write_typed(MsgpackWriter *writer, const char *dtype, size_t rows, size_t width,
                 const void *block) {
    write_typed_slice(writer, dtype, rows, width, block, block);
}

void write_typed_slice(MsgpackWriter *writer, const char *dtype, size_t rows, size_t width,
                       const void *data, const void *owner) {
    write_map(writer, 3);
    write_string(write_key(writer, "dtype"), dtype);
    write_array(write_key(writer, "shape"), width ? 2 : 1);
    write_int(writer, (int64_t)rows);
    if (width)
        write_int(writer, (int64_t)width);
    write_bytes(write_key(writer, "data"), data, rows * MAX(width, 1) * (size_t)(dtype[1] - '0'),
                owner);
}

MsgpackWriter *write_key(MsgpackWriter *writer, const char *key) {
    write_string(writer, key);
    return writer;
}

void write_error(MsgpackWriter *writer, const Error *error, const char *method) {
    if (!error->code) {
        write_nil(writer);
        return;
    }
    write_map(writer, method ? 3 : 2);
    write_string(write_key(writer, "code"), ERROR_NAMES[error->code]);
    write_string(write_key(writer, "message"), error->message);
    if (method)
        write_string(write_key(writer, "method"), method);
}

void write_response_head(MsgpackWriter *writer, const Message *request) {
    write_array(writer, 4);
    write_int(writer, 1);
    if (request->negative_id)
        write_int(writer, (int64_t)request->id);
    else
        msgpack_pack_uint64(PACKER(writer), request->id);
}

void write_notification_head(MsgpackWriter *writer, const char *name) {
    write_array(writer, 3);
    write_int(writer, 2);
    write_string(writer, name);
    write_array(writer, 1);
}
