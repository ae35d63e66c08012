#include "check.h"

#include "renderer/pick.h"
#include "renderer/renderer.h"
#include "server/methods/get.h"
#include "server/record/keyframe.h"
#include "server/scene/culled_snapshot.h"

const char *const SAMPLE_CALLS[][2] = {
    {"clock", "{'time' 1 'rate' 0}"},
    {"texture", "{'id' 't' 'columns' 2 'pixels' {'dtype' 'u1' 'shape' [1 2 4] 'data' 'abcdwxyz'}}"},
    {"create", "{'id' 'a' 'sprites' {'position' [[0 0] [1 1]] 'color' ['#ff000080' [0 1 0]] "
               "'drift' [[1 0] [0 1]] "
               "'spin' [1 2] 'size' [1 2]} 'style' {'texture' 't' 'sequence' [1 0 1] 'fps' 3 "
               "'billboard' 'axis' "
               "'lifetime' 9 'fade' true} 'transform' {'spin' [0 1 0]}}"},
    {"create", "{'id' 7 'sprites' {'position' #9000} 'style' {'size_px' 3 'acceleration' [0 -1 0] "
               "'capacity' 9001}}"},
    {"create",
     "{'id' 'v' 'sprites' {'position' [[0 1 2]] 'value' [3]} 'style' {'shape' 'sphere' 'size' 1 "
     "'colormap' ['#000000' '#ffffff'] 'layer' 1}}"},
    {"clock", "{'time' 2}"},
    {"update", "{'id' 7 'indices' [8999 3 3] 'sprites' {'position' [[1 2 3] [4 5 6] [0 0 1]]}}"},
    {"update", "{'id' 'v' 'offset' 0 'sprites' {'value' [4] 'position' [[1 1 1]]}}"},
    {"update", "{'id' 'a' 'sprites' {'spin' ~ 'frame' [1 0]} 'style' {'acceleration' [1 0 0]}}"},
    {"append", "{'id' 7 'sprites' {'position' #3}}"},
    {"animate", "{'id' 'a' 'duration' 2 'loop' 'pingpong' 'sprites' {'position' [[2 0] [0 2]]} "
                "'style' {'opacity' 0.5 'rotation' 1 'size' [1 2]} 'transform' {'rotation' [0 0 1 "
                "1] 'scale' 2}}"},
    {"clock", "{'time' 3}"},
    {"remove", "{'id' 7 'indices' [0 8500]}"},
    {"create",
     "{'id' 'm' 'sprites' {'position' [[0 0] [1 0] [0 1] [1 1]] 'direction' [[1 0] [0 1] [1 1] [0 "
     "0]] "
     "'opacity' [1 0.5 1 1] 'lifetime' [0.5 9 9 9]} 'data' {'q' [0.5 -1 2 8] 't' ['H' 'O' 'H' 'C'] "
     "'n' {'dtype' 'u8' 'shape' [4] 'data' 'abcdefghijklmnopqrstuvwxyzABCDEF'}} "
     "'style' {'shape' 'arrow' 'size' 0.2 'length' 2 'trail' 2 'color_by' 't' 'repeat' [2 1 1] "
     "'where' {'q' {'min' 0 'max' 9} 't' {'not' ['N']}}} "
     "'links' {'pairs' [[0 1] [1 2] [2 3]] 'shape' 'rod' 'size' 0.1 'max_length' 5}}"},
    {"create",
     "{'id' 'l' 'sprites' {'position' [[9 9] [9 30]] 'text' ['x' 'y\nz'] "
     "'mirror_x' [true false]} 'style' {'space' 'screen' 'corner' [0.5 0] 'text' 'all'}}"},
    {"create",
     "{'id' 'e' 'sprites' {'position' [[2 2]] 'orientation' [[0 1 0 1]] 'drift' [[1 0]]} "
     "'style' {'shape' 'ellipsoid' 'size' [1 2 3] 'trail' 3} 'links' {'color' '#ff0000'}}"},
    {"create", "{'id' 'd' 'sprites' {'position' [[0 2] [0 3]] 'weight' [1 2]} 'style' {'blend' "
               "'density' 'shape' 'glow' 'size' 2 'norm' 'log'} 'links' {'pairs' 'strip'}}"},
    {"step", "{}"},
    {"clock", "{'time' 4}"},
    {"update", "{'id' 'm' 'indices' [3 1] 'sprites' {'position' [[2 2] [3 0]]} "
               "'data' {'t' {'codes' [0 1] 'names' ['N' 'O']}}}"},
    {"update", "{'id' 'l' 'offset' 1 'sprites' {'text' ['new']}}"},
    {"append", "{'id' 'm' 'sprites' {'position' [[3 3]] 'direction' [[0 1]] 'opacity' [1] "
               "'lifetime' [9]} 'data' {'q' [1] 't' ['S'] 'n' [7]}}"},
    {"update", "{'id' 'm' 'data' {'n' ~} 'style' {'capacity' 4 'color_by' 'q' 'trail' 1}}"},
    {"append", "{'id' 'm' 'sprites' {'position' [[0 3]] 'direction' [[0 1]] 'opacity' [1] "
               "'lifetime' [9]} 'data' {'q' [1] 't' ['S']}}"},
    {"remove", "{'id' 'm' 'indices' [3]}"},
    {"update", "{'id' 'd' 'sprites' {'position' [[0 2]] 'weight' ~} 'style' {'layer' 2}}"},
    {"update", "{'id' 'e' 'part' [0 1] 'sprites' {'position' [[1 2]]} 'data' {'t' ['a']}}"},
    {"view", "{'cell' {'origin' [0 0 0] 'vectors' [[4 0 0] [1 4 0] [0 0 4]]} 'clip' [[1 0 0 6]] "
             "'occlusion' 0.5 'outline' 0.5 'tripod' true 'scale_bar' 'nm' 'navigation' false}"},
    {"camera", "{'follow' {'id' 'e' 'index' 0} 'aspect' 1.5}"},
    {"create", "{'id' 'w' 'sprites' {'position' #24576} 'style' {'visible' false 'spin' 1}}"},
    {"append", "{'id' 'w' 'sprites' {'position' #2}}"},
    {"update", "{'id' 'w' 'offset' 9000 'sprites' {'position' #1} 'style' {'colormap' 'gray'}}"},
    {"remove", "{'id' 'w' 'indices' [24577 24575]}"},
    {"remove", "{'id' 'w'}"},
    {"create", "{'id' 'k' 'sprites' {'position' [[0 0] [1 0] [2 0]] 'value' [1 2 3]} "
               "'data' {'n' ['a' 'b' 'c']} 'style' {'key' 'n' 'trail' 2 'capacity' 9} "
               "'links' {'pairs' [[0 2]]}}"},
    {"step", "{}"},
    {"camera", "{'follow' {'id' 'k' 'key' 'c'}}"},
    {"update", "{'id' 'k' 'data' {'n' ['c' 'a']}}"},
    {"update", "{'id' 'k' 'sprites' {'position' [[0 1] [1 1] [2 1]] 'value' [1 2 3]} "
               "'data' {'n' ['a' 'x' 'c']}}"},
    {"append", "{'id' 'k' 'sprites' {'position' [[3 3]] 'value' [4]} 'data' {'n' ['b']}}"},
    {"update", "{'id' 'k' 'keys' ['x'] 'data' {'n' ['y']}}"},
    {"update", "{'id' 'k' 'sprites' {'value' ~}}"},
    {"animate", "{'id' 'k' 'duration' 1 'sprites' {'position' [[0 2] [1 2] [2 2] [3 2]]} "
                "'data' {'n' ['c' 'z' 'a' 'y']}}"},
    {"remove", "{'id' 'k' 'keys' ['y' 'a']}"},
    {"create", "{'id' 'k' 'sprites' {'position' [[0 0]]} 'data' {'n' ['c']} 'style' {'key' 'n'}}"},
    {"camera", "{'fit' true}"},
    {"view", "{'background' '#102030' 'title' 'x' 'legend' 'v' 'box' [[0 0 0] [1 1 1]]}"},
    {"samples", "{'name' 'e' 'steps' [0 9] 'values' [1 2]}"},
    {"samples", "{'name' 'e' 'steps' [1] 'values' [5]}"},
    {"view", "{'plot' ['e' 'f']}"},
    {"step", "{'label' 'one' 'values' {'e' 1 'f' 2}}"},
    {"batch", "{'calls' [['camera' {'rect' [-4 -4 8 8]}]]}"},
    {"remove", "{'prefix' 'v'}"},
    {"clear", "{}"},
};
const size_t SAMPLE_CALL_COUNT = COUNT_OF(SAMPLE_CALLS);

static void encode_positions(MsgpackWriter *writer, size_t rows) {
    float *positions = mem_alloc(rows * 3 * sizeof(float));
    CHECK(positions);
    for (size_t i = 0; i < rows * 3; i++)
        positions[i] = sinf((float)i * 1.7F) * 3;
    write_typed(writer, "f4", rows, 3, positions);
    mem_release(positions);
}

// Returns what follows the value.
static const char *encode_value(MsgpackWriter *writer, const char *text) {
    char *end;
    if (*text == '[' || *text == '{') {
        MsgpackWriter items = {0};
        size_t count = 0;
        bool map = *text++ == '{';
        for (; text += strspn(text, " "), *text != (map ? '}' : ']'); count++)
            text = encode_value(&items, text);
        (map ? write_map : write_array)(writer, map ? count / 2 : count);
        for (size_t i = 0; i <= 2 * items.attachments.count; i++)
            write_raw(writer, writer_piece(&items, i).data, writer_piece(&items, i).size);
        writer_finish(&items);
        return text + 1;
    }
    if (*text == '\'') {
        write_text(writer, (Text){text + 1, strcspn(text + 1, "'")});
        return text + strcspn(text + 1, "'") + 2;
    }
    if (*text == '~') {
        write_nil(writer);
        return text + 1;
    }
    if (*text == 't' || *text == 'f') {
        write_bool(writer, *text == 't');
        return text + (*text == 't' ? 4 : 5);
    }
    double number = strtod(text + (*text == '#'), &end);
    CHECK(end > text);
    if (*text == '#')
        encode_positions(writer, (size_t)number);
    else
        write_number(writer, number);
    return end;
}

void encode(MsgpackWriter *writer, const char *text) {
    bool before = mem_allow_over_budget(true);
    encode_value(writer, text);
    mem_allow_over_budget(before);
}

void encode_call(MsgpackWriter *writer, const char *method, const char *arguments) {
    bool before = mem_allow_over_budget(true);
    write_notification_head(writer, method);
    encode(writer, arguments);
    mem_allow_over_budget(before);
}

Error apply_bytes(Scene *scene, const uint8_t *data, size_t size) {
    Multipart multipart = {0};
    Error error = apply_part(scene, &multipart, data, size);
    multipart_finish(&multipart);
    return error;
}

Error apply_part(Scene *scene, Multipart *multipart, const uint8_t *data, size_t size) {
    Scan scan = {0};
    Message message = {0};
    MsgpackWriter result = {0};
    Error error = {ERROR_BAD_MESSAGE, "cut short"};
    if (scan_feed(&scan, data, size, size, &error) != SCAN_DONE)
        return error;
    Call *call = &message.call;
    if (message_decode(&message, data, (size_t)scan.size, (size_t)scan.values) &&
        method_changes_scene(call->method)) {
        change_prepare(call, &message.arena, NULL, size);
        multipart_join(multipart, call, &message.arena,
                       &(RawMessage){{(const char *)data, size}, NULL});
        change_apply(scene, call, &result);
    }
    error = call->error;
    for (size_t i = 0; !error.code && i < call->inner_count; i++)
        error = call->inner[i].error;
    message_finish(&message);
    writer_finish(&result);
    return error;
}

Error apply(Scene *scene, const char *method, const char *arguments) {
    MsgpackWriter writer = {0};
    encode_call(&writer, method, arguments);
    Error error = apply_bytes(scene, writer.bytes.items, writer.bytes.count);
    writer_finish(&writer);
    return error;
}

static uint64_t digest_node(uint64_t hash, Node *node, double time) {
    AnimatedObject now;
    MsgpackWriter writer = {0};
    animated_init(&now, node_object(node), time);
    write_text(&writer, *now.sprites->id);
    describe_object(&writer, &now, node->texture ? node->texture->id : NULL);
    for (size_t i = 0; i <= 2 * writer.attachments.count; i++)
        hash = hash_bytes(hash, writer_piece(&writer, i).data, writer_piece(&writer, i).size);
    for (size_t age = 0; now.sprites->trail && age < now.sprites->trail->count; age++)
        for (size_t row = 0; row < now.sprites->count; row += RUN_ROWS) {
            double past[RUN_ROWS][3];
            size_t count = run_length(row, now.sprites->count);
            sprites_read_trail(now.sprites, age, row, count, past);
            hash = hash_bytes(hash, past, count * sizeof *past);
        }
    writer_finish(&writer);
    return hash;
}

bool keyframe_to_file(Scene *scene, FILE *file) {
    const SceneState *state = scene_state(scene);
    rewind(file);
    BlockWriter *writer = block_writer_create((ByteSink){put_in_file, file}, 1, 1, 0);
    const bool ok =
        state && writer && keyframe_write(writer, state, scene->wall) && block_writer_flush(writer);
    mem_release(writer);
    mem_release(state);
    return ok;
}

bool keyframe_from_file(Scene *scene, FILE *file) {
    BlockReader *reader = block_reader_create(file);
    const bool ok = reader && keyframe_load(reader, scene, &(Error){0});
    mem_release(reader);
    return ok;
}

uint64_t scene_digest(Scene *scene) {
    bool before = mem_allow_over_budget(true);
    uint64_t hash = scene->settings.steps + scene->asset_ids[ASSET_TEXTURE].count * 1000;
    LIST_EACH(link, &scene->nodes)
        hash = digest_node(hash, CONTAINER(link, Node, order), scene->time);
    Renderer *renderer = renderer_create(BACKEND_CPU, 1, NULL, &(Error){0});
    Frame *frame =
        scene_snapshot(scene, &scene->settings.camera, scene->width, scene->height, 1, NULL, NULL);
    Hit hit;
    const int supersample = 1 + (int)(scene->settings.steps % 2);
    RenderJob job = {.drawing = {.frame = frame, .supersample = supersample, .depth = true}};
    CHECK(renderer_run(renderer, &job));
    CHECK(frame_pick(frame, scene->width / 2.0, scene->height / 2.0, NULL, &hit));
    hash =
        hash_bytes(hash + hit.index, job.image.pixels, image_area(&job.image) * sizeof(uint32_t));
    render_job_clear(&job);
    renderer_destroy(renderer);
    mem_allow_over_budget(before);
    return hash;
}
