#include "server/ui/seat/view_code.h"

#include "server/live/look_codec.h"
#include "server/methods/camera.h"

#include <inttypes.h>
#include <stdio.h>

static void put(MsgpackWriter *text, const char *string) {
    write_raw(text, string, strlen(string));
}

#define PUT_FORMATTED(text, ...)                                                                   \
    do {                                                                                           \
        char line[256];                                                                            \
        snprintf(line, sizeof line, __VA_ARGS__);                                                  \
        put(text, line);                                                                           \
    } while (0)

// For Python and JSON alike. It has no control character, and none that ends a shell's quotation.
static void put_string(MsgpackWriter *text, Text string) {
    put(text, "\"");
    for (size_t size; string.size; string = (Text){string.data + size, string.size - size}) {
        uint32_t code;
        if (!(size = text_decode(string, &code))) {
            size = 1;
            code = 0xfffd;
        }
        const bool plain = (code >= ' ' && code < 0x7f && !strchr("\"'\\", (int)code)) ||
                           (code > 0xa0 && code < 0x2000) || (code > 0x206f && code != 0xfffd);
        if (plain)
            write_raw(text, string.data, size);
        else
            PUT_FORMATTED(text, "\\u%04x", (unsigned)code);
    }
    put(text, "\"");
}

// As Python, or else as JSON.
static void put_value(MsgpackWriter *text, const msgpack_object *value, bool python) {
    const msgpack_object_union *via = &value->via;
    switch (value->type) {
    case MSGPACK_OBJECT_NIL:
        put(text, python ? "None" : "null");
        break;
    case MSGPACK_OBJECT_BOOLEAN:
        put(text, via->boolean ? (python ? "True" : "true") : (python ? "False" : "false"));
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        PUT_FORMATTED(text, "%" PRIu64, via->u64);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        PUT_FORMATTED(text, "%" PRId64, via->i64);
        break;
    case MSGPACK_OBJECT_STR:
        put_string(text, (Text){via->str.ptr, via->str.size});
        break;
    case MSGPACK_OBJECT_ARRAY:
        put(text, "[");
        for (size_t i = 0; i < via->array.size; i++) {
            put(text, i ? ", " : "");
            put_value(text, &via->array.ptr[i], python);
        }
        put(text, "]");
        break;
    case MSGPACK_OBJECT_MAP:
        put(text, "{");
        for (size_t i = 0; i < via->map.size; i++) {
            put(text, i ? ", " : "");
            put_value(text, &via->map.ptr[i].key, python);
            put(text, ": ");
            put_value(text, &via->map.ptr[i].val, python);
        }
        put(text, "}");
        break;
    default:
        if (isinf(via->f64)) // which neither language can spell
            put(text, via->f64 > 0 ? "1e999" : "-1e999");
        else
            put(text, number_text(via->f64, false).text);
    }
}

// Empties `packed`.
static void put_packed(MsgpackWriter *text, MsgpackWriter *packed, bool python) {
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    text->failed |=
        packed->failed ||
        msgpack_unpack_next(&unpacked, (const char *)packed->bytes.items, packed->bytes.count,
                            &(size_t){0}) != MSGPACK_UNPACK_SUCCESS;
    if (!text->failed)
        put_value(text, &unpacked.data, python);
    msgpack_unpacked_destroy(&unpacked);
    writer_finish(packed);
}

static void put_camera(MsgpackWriter *text, const Seat *seat, const Viewport *viewport,
                       bool python) {
    const Camera camera = viewport_camera(viewport, seat_scene(seat));
    MsgpackWriter packed = {0};
    write_camera(&packed, &camera);
    put_packed(text, &packed, python);
}

// A file's range follows the frames that have been played, so it is written down too.
static bool keep_range(Look *look, const Sprites *sprites) {
    ObjectLook changes = look_changes(look, sprites->id);
    if (changes.has_range || changes.recolors || changes.norm != AS_IN_SCENE ||
        !sprites->style.has_range)
        return true;
    changes.has_range = true;
    memcpy(changes.range, sprites->style.range, sizeof changes.range);
    return look_set(look, &changes);
}

// Without the changes that have no object, or do not suit theirs.
static void put_look(MsgpackWriter *text, const Seat *seat, const Look *own, bool python) {
    Scene *scene = seat_scene(seat);
    Look *look = look_copy(own);
    bool ok = look;
    for (size_t i = 0; ok && own && i < own->entries.count; i++) {
        const LookEntry *entry = own->entries.items[i];
        const ObjectLook none = look_changes(NULL, entry->changes.id);
        if (entry->problem.code || !scene_find(scene, *none.id))
            ok = look_set(look, &none);
    }
    LIST_EACH(link, &scene->nodes)
        ok = ok && (python || !seat->registry->command ||
                    keep_range(look, CONTAINER(link, Node, order)->sprites));
    MsgpackWriter packed = {.failed = !ok};
    write_look(&packed, look);
    put_packed(text, &packed, python);
    mem_release(look);
}

void write_view_as_python(MsgpackWriter *text, const Seat *seat, const Viewport *viewport) {
    const Timeline timeline = seat_timeline(seat);
    const char *address = net_address(seat->registry->net);
    if (*address) {
        put(text, "import spritecast as sc\n\nscene = sc.connect(");
        put_string(text, text_of(address));
        put(text, ")  # or your program's own scene\n");
    } else if (timeline.kind == TIMELINE_IS_RECORDED) {
        put(text, "import spritecast as sc\n\nscene = sc.spawn(headless=True, play=\"run.scast\")"
                  "  # the run's recording\n");
    }
    if (timeline.kind == TIMELINE_IS_FROM_CLIENT)
        PUT_FORMATTED(text, "# This draws the frame that the program has on show. It was %.0f.\n",
                      timeline.step);
    if (timeline.kind == TIMELINE_IS_RECORDED && timeline.step >= 0 &&
        timeline.time == player_step_place(seat->registry->live->player, timeline.step).moment)
        PUT_FORMATTED(text, "scene.playback(step=%.0f)\n", timeline.step);
    else if (timeline.kind == TIMELINE_IS_RECORDED)
        PUT_FORMATTED(text, "scene.playback(time=%s)\n", number_text(timeline.time, false).text);
    PUT_FORMATTED(text,
                  "scene.screenshot(\n    \"view.png\",\n    size=(%d, %d),\n    scale=%s,\n"
                  "    supersample=2,\n    overlay=\"figure\",\n",
                  viewport->width, viewport->height,
                  number_text(viewport_scale(viewport), false).text);
    if (seat->rewind.past)
        PUT_FORMATTED(text, "    step=%.0f,\n", timeline.step);
    put(text, "    camera=");
    put_camera(text, seat, viewport, true);
    put(text, ",\n    look=");
    put_look(text, seat, viewport->look, true);
    put(text, ",\n)\n");
}

void write_view_as_command(MsgpackWriter *text, const Seat *seat, const Viewport *viewport) {
    const Timeline timeline = seat_timeline(seat);
    const Text *command = seat->registry->command;
    if (command) {
        write_raw(text, command->data, command->size);
        put(text, " --screenshot view.png");
    } else {
        put(text, "spritecast screenshot view.png --figure --connect ");
        put_string(text, text_of(net_address(seat->registry->net)));
    }
    if (command || seat->rewind.past ||
        (timeline.kind == TIMELINE_IS_RECORDED && timeline.step >= 0))
        PUT_FORMATTED(text, " --step %.0f",
                      timeline.kind == TIMELINE_IS_ABSENT ? 0 : timeline.step);
    PUT_FORMATTED(text, " --resolution %dx%d --scale %s \\\n    --camera '", viewport->width,
                  viewport->height, number_text(viewport_scale(viewport), false).text);
    put_camera(text, seat, viewport, false);
    put(text, "' \\\n    --look '");
    put_look(text, seat, viewport->look, false);
    put(text, "'\n");
}
