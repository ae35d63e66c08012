// The state encoder: a scene that is decoded from its calls cannot be told from the original.
//
//   test-state [FIRST_SEED [SEEDS]]
#include "random_calls.h"

#include "renderer/model/chunk_stats.h"
#include "server/methods/camera.h"
#include "server/methods/control_list.h"
#include "server/methods/encoder/encoder.h"
#include "server/methods/key_codec.h"
#include "server/record/apply_message.h"
#include "server/scene/animation_ends.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

enum { SIDE = 32, CALLS = 120, COMPARE_EVERY = 10, COPY_EVERY = 30, LARGE_EVERY = 20 };

#define OK(method, arguments) expect_ok(apply(scene, method, arguments), __LINE__)

static void expect_ok(Error error, int line) {
    check(!error.code, error.message, __FILE__, line);
}

typedef struct Decoder {
    Scene *scene;
    Replay replay;
    size_t largest, most_memory;
} Decoder;

static bool decode(void *context, const MsgpackWriter *message) {
    Decoder *decoder = context;
    uint8_t *bytes = joined(message);
    Error error = {0};
    decoder->largest = MAX(decoder->largest, message->size);
    decoder->most_memory = MAX(decoder->most_memory, mem_used());
    if (decoder->scene)
        replay_message(&decoder->replay, decoder->scene, bytes, message->size, &error);
    expect_ok(error, __LINE__);
    mem_release(bytes);
    return true;
}

// `copy` is not yet initialised.
static void copy_scene(Scene *copy, Scene *scene) {
    const SceneState *state = scene_state(scene);
    scene_init(copy, scene->width, scene->height, scene->wall);
    CHECK(state && encode_state(state, (CallSink){decode, &(Decoder){.scene = copy}}));
    mem_release(state);
}

static void write_member(MsgpackWriter *writer, const ViewSettings *view, int key) {
    Member member = VIEW_MEMBERS[key];
    const Numbers *numbers = member.type == MEMBER_BLOCK && VIEW_KEYS[key].type != KEY_IDS
                                 ? *member_block(view, member)
                                 : NULL;
    if (numbers)
        write_numbers(writer, numbers->items, numbers->count);
    else if (member_is_block(member))
        member_write(writer, view, member, &VIEW_KEYS[key]);
    else
        write_raw(writer, member_at(view, member), member.size);
}

static void write_optional(MsgpackWriter *writer, const Text *text) {
    write_text(writer, text ? *text : text_of("none"));
}

static void note_ending(void *writer, Text id) {
    write_text(writer, id);
}

// What scene_digest() leaves out. It takes the `animation_end`s that are due.
static uint64_t settings_digest(Scene *scene) {
    const SceneSettings *settings = &scene->settings;
    MsgpackWriter writer = {0};
    Camera camera = settings->camera;
    if (!settings->camera_set)
        scene_keep_in_view(scene, &camera, settings->camera_fitted, SIDE, SIDE);
    scene_follow(scene, &camera);
    write_camera(&writer, &camera);
    write_numbers(&writer,
                  (double[]){scene->time, settings->clock.rate, settings->aspect, camera.fov,
                             camera.rect_flip_y, camera.rect_projection, settings->camera_set,
                             settings->camera_fitted, follow_is_live(scene)},
                  9);
    write_optional(&writer, settings->step_label);
    write_optional(&writer, settings->followed);
    for (int key = 0; key < VIEW_COUNT; key++)
        write_member(&writer, &settings->view_settings, key);
    Control control;
    for (size_t offset = 0; controls_next(settings->controls, &offset, &control);) {
        write_numbers(
            &writer,
            (double[]){control.type, control.value, control.min, control.max, control.step}, 5);
        write_text(&writer, control.id);
        write_text(&writer, control.label);
        write_text(&writer, control.options);
    }
    for (const char *name = "ab"; *name; name++) {
        const Series *series = series_find(settings->series, (Text){name, 1});
        write_int(&writer, series ? series->shift : -1);
        if (series)
            write_raw(&writer, series->items, series->count * sizeof(Sample));
    }
    LIST_EACH(link, &scene->assets)
        write_int(&writer, (int64_t)asset_digest(CONTAINER(link, Asset, link)->kind,
                                                 CONTAINER(link, Asset, link)->block));
    uint64_t hash = hash_bytes(0, writer.bytes.items, writer.bytes.count);
    writer_reset(&writer);
    scene_report_endings(scene, note_ending, &writer);
    for (size_t i = 0; i < writer.bytes.count; i++) // objects report in no set order
        hash += writer.bytes.items[i];
    writer_finish(&writer);
    return hash;
}

static bool are_alike(Scene *a, Scene *b) {
    return scene_digest(a) == scene_digest(b) && settings_digest(a) == settings_digest(b);
}

// The keys that have had a value in a call that was applied.
static DYN_ARRAY(const Key *) covered;

static bool is_covered(const Key *key) {
    for (size_t i = 0; i < covered.count; i++)
        if (covered.items[i] == key)
            return true;
    return false;
}

// `history` is not entered: few random ones fit their object, and the encoder sends all its keys.
static void check_covered(const Key *keys, const char *method) {
    for (const Key *key = keys; key->name; key++) {
        if (!*key->name || is_transport(key))
            continue;
        if (!is_covered(key))
            fprintf(stderr, "no %s with the key \"%s\" was applied: see random_calls.h\n", method,
                    key->name);
        CHECK(is_covered(key));
        if (key->keys && !is_named(key, "history"))
            check_covered(key->keys, method);
    }
}

static void write_any_call(MsgpackWriter *writer, Generator *random, const Scene *scene) {
    MethodId method = random_method(random);
    write_random_call(writer, random, scene, method, ONE_OF(random, "a", "b"));
}

static void apply_to_both(Generator *random, Scene *scene, Scene *copy) {
    MsgpackWriter writer = {0};
    write_any_call(&writer, random, scene);
    uint8_t *bytes = joined(&writer);
    Error error = apply_bytes(scene, bytes, writer.size);
    CHECK(apply_bytes(copy, bytes, writer.size).code == error.code);
    for (size_t i = 0; !error.code && i < random->sent_count; i++)
        CHECK(is_covered(random->sent[i]) || DYN_ARRAY_PUSH(&covered, random->sent[i]));
    mem_release(bytes);
    writer_finish(&writer);
}

// Both clocks start afresh, so that they round alike.
static void pass_time(Scene *scene, double seconds) {
    scene_set_clock(scene, scene->time, scene->settings.clock.rate);
    scene_tick(scene, scene->wall + seconds);
}

static void test_a_random_program(int seed) {
    bool large = seed % LARGE_EVERY == LARGE_EVERY - 1;
    Generator random = {.seed = {1, (unsigned short)seed, 7}, .large = large ? BLOCK_ROWS + 2 : 3};
    Scene scene, copy;
    scene_init(&scene, SIDE, SIDE, 0);
    scene_init(&copy, SIDE, SIDE, 0);
    for (int call = 1; call <= (large ? CALLS / 2 : CALLS); call++) {
        apply_to_both(&random, &scene, &copy);
        double seconds = chance(&random, 0.5) ? uniform(&random, 0, 0.4) : 0;
        pass_time(&scene, seconds);
        pass_time(&copy, seconds);
        if (chance(&random, 0.1))
            CHECK(scene_refit(&scene) == scene_refit(&copy));
        bool alike = call % COMPARE_EVERY || are_alike(&scene, &copy);
        if (alike && call % COPY_EVERY == COMPARE_EVERY) {
            scene_finish(&copy);
            copy_scene(&copy, &scene);
            alike = are_alike(&scene, &copy);
        }
        if (!alike)
            fprintf(stderr, "seed %d differs after call %d\n", seed, call);
        CHECK(alike);
    }
    scene_finish(&scene);
    scene_finish(&copy);
}

// Values that motion has carried past the largest double come back as that, so these may differ.
static void test_extreme_numbers_can_be_decoded(int seed) {
    Generator random = {.seed = {2, (unsigned short)seed, 7}, .large = 3, .extreme = true};
    Scene scene, copy;
    scene_init(&scene, SIDE, SIDE, 0);
    for (int call = 1; call <= CALLS; call++) {
        MsgpackWriter writer = {0};
        write_any_call(&writer, &random, &scene);
        apply_bytes(&scene, writer.bytes.items, writer.size);
        writer_finish(&writer);
        pass_time(&scene, chance(&random, 0.1) ? 1e9 : 0.3);
        if (call % 4)
            continue;
        scene_refit(&scene);
        copy_scene(&copy, &scene);
        CHECK(copy.sprite_count == scene.sprite_count);
        scene_finish(&copy);
    }
    scene_finish(&scene);
}

static void check_copy(Scene *scene) {
    Scene copy;
    copy_scene(&copy, scene);
    CHECK(are_alike(scene, &copy));
    scene_finish(&copy);
}

static void test_each_sample_call(Scene *scene) {
    for (size_t i = 0; i < SAMPLE_CALL_COUNT; i++) {
        OK(SAMPLE_CALLS[i][0], SAMPLE_CALLS[i][1]);
        check_copy(scene);
    }
}

static void test_a_state_outlives_changes(Scene *scene) {
    OK("create", "{'id' 'a' 'sprites' {'position' [[1 2]]}}");
    uint64_t before = scene_digest(scene);
    const SceneState *state = scene_state(scene);
    OK("update", "{'id' 'a' 'offset' 0 'sprites' {'position' [[0 0]]} 'style' {'opacity' 0.5}}");
    OK("clear", "{}");
    CHECK(encode_state(state, (CallSink){decode, &(Decoder){.scene = scene}}));
    CHECK(scene_digest(scene) == before);
    mem_release(state);
}

static void test_a_sequence_beyond_its_texture(Scene *scene) {
    OK("texture", "{'id' 't' 'pixels' {'dtype' 'u1' 'shape' [1 1 3] 'data' 'abc'}}");
    OK("create", "{'id' 'a' 'sprites' {'position' [[0 0]]} 'style' {'sequence' [5]}}");
    OK("update", "{'id' 'a' 'style' {'texture' 't'}}");
    check_copy(scene);
}

static void test_motion_past_the_largest_number(Scene *scene) {
    OK("create", "{'id' 'a' 'sprites' {'position' [[0 0]]} 'style' {'spin' 1e308} "
                 "'transform' {'drift' [1e308 0] 'spin' [1e308 1e308]}}");
    OK("clock", "{'time' 1e300}");
    OK("update", "{'id' 'a' 'style' {'spin' 1} 'transform' {'drift' ~ 'spin' ~}}");
    OK("animate", "{'id' 'a' 'duration' 1 'style' {'rotation' 0}}");
    Scene copy;
    copy_scene(&copy, scene);
    CHECK(copy.sprite_count == 1);
    scene_finish(&copy);
}

// Its trail shares all blocks but one, and there are more links than one message takes.
static void create_large(Scene *scene, const char *create, size_t links) {
    OK("create", create);
    for (int mark = 0; mark < 3; mark++) {
        OK("step", "{}");
        OK("update", "{'id' 'a' 'offset' 8192 'sprites' {'position' [[1 2 3]]}}");
    }
    Sprites *sprites = scene_find(scene, text_of("a"))->sprites;
    Rows *pairs = rows_create(links, 2);
    for (size_t block = 0; block < blocks_for(links); block++) {
        Chunk *chunk = pairs->chunks[block] =
            chunk_create(CHUNK_INDEX, 2, block_rows(links, block));
        for (size_t i = 0; i < 2 * (size_t)chunk->rows; i++)
            ((uint32_t *)chunk->data)[i] =
                (uint32_t)((2 * block * BLOCK_ROWS + i) % sprites->count);
    }
    rows_update_stats(pairs);
    sprites->links.elements.corners = pairs;
}

static void test_a_large_object_goes_in_small_messages(Scene *scene) {
    create_large(scene,
                 "{'id' 'a' 'sprites' {'position' #400000} 'style' {'trail' 9 'visible' false}}",
                 300000);
    size_t before = mem_used();
    const SceneState *state = scene_state(scene);
    Decoder counter = {0};
    CHECK(encode_state(state, (CallSink){decode, &counter}));
    CHECK(counter.largest < 3 << 19 && counter.most_memory < before + counter.largest + 65536);
    mem_release(state);
    Scene copy;
    copy_scene(&copy, scene);
    CHECK(mem_used() < before * 2.05 && are_alike(scene, &copy));
    scene_finish(&copy);
}

static void test_keyframes_with_each_allocation_failing(Scene *scene) {
    OK("texture", "{'id' 't' 'pixels' {'dtype' 'u1' 'shape' [1 2 4] 'data' 'abcdwxyz'}}");
    OK("create", "{'id' 'r' 'sprites' {'position' [[0 0] [1 1]]} 'data' {'t' ['b' 'a']} "
                 "'style' {'texture' 't'} 'history' {'order' [1 0] 'born' [-1 -2] "
                 "'position_target' [[1 0] [2 0]] 'position_timer' [[0 0 0] [-1 3 16]] "
                 "'data' {'t' {'names' ['c' 'b']}} 'animations' [{'start' -1 'duration' 2 "
                 "'columns' ['position']}]}}");
    create_large(scene,
                 "{'id' 'a' 'sprites' {'position' #8200} 'style' {'trail' 9 'visible' false}}", 2);
    FILE *file = tmpfile();
    Scene copy;
    scene_init(&copy, SIDE, SIDE, 0);
    for (long count = 0;; count++) {
        mem_fail_after(count);
        bool ok = keyframe_to_file(scene, file) && keyframe_from_file(&copy, file);
        bool unharmed = mem_fail_after(-1);
        CHECK(ok ? are_alike(scene, &copy) : !unharmed);
        if (unharmed)
            break;
    }
    // Loading again keeps the texture, unless its texels are others.
    const Texture *kept = mem_retain(scene_find_asset(&copy, ASSET_TEXTURE, text_of("t"))->texture);
    CHECK(keyframe_from_file(&copy, file));
    CHECK(scene_find_asset(&copy, ASSET_TEXTURE, text_of("t"))->texture == kept);
    CHECK(!apply(&copy, "texture",
                 "{'id' 't' 'pixels' {'dtype' 'u1' 'shape' [1 2 4] 'data' 'Abcdwxyz'}}")
               .code);
    CHECK(keyframe_from_file(&copy, file) && are_alike(scene, &copy));
    mem_release(kept);
    scene_finish(&copy);
    fclose(file);
}

static void test_a_bad_history_names_its_key(Scene *scene) {
    static const char *const CASES[][2] = {
        {"'born' [1]", "history.born: 1 rows"},
        {"'born' 1e301", "history.born: expected"},
        {"'played' 1", "history.played: expected"},
        {"'order' [1 1]", "history.order[1]: row 1 comes twice"},
        {"'order' [0 2]", "history.order[1]: row 2 is missing"},
        {"'oldest' 2", "history.oldest: 2 is out of range"},
        {"'position_target' [[0 0] [1 1]]", "history.position_target: no timer or animation"},
        {"'opacity_target' [0 1]", "history.opacity_target: it needs sprites.opacity"},
        {"'size_target' [[1 1] [2 2]]", "history.size_target: 2 numbers a row"},
        {"'position_timer' [[0 1 16] [0 1 16]]", "history.position_timer: it needs"},
        {"'position_target' [[0 0] [1 1]] 'position_timer' [[0 1 16] [0 1 19]]",
         "history.position_timer[1]: expected"},
        {"'implicit' ['color']", "history.implicit: the object has no color"},
        {"'animations' [~]", "history.animations[0]: expected a map"},
        {"'animations' [{'start' 0}]", "history.animations[0].duration: required"},
        {"'animations' [{'start' 0 'duration' 1 'columns' ['size']}]",
         "history.animations[0].columns"},
        {"'animations' [{'start' 0 'duration' 1 'style' {'size' 1}}]",
         "history.animations[0].style.size: the style"},
        {"'animations' [{'start' 0 'duration' 1 'transform' {'scale' 1}} "
         "{'start' 0 'duration' 1 'transform' {'scale' 2}}]",
         "history.animations[1].transform.scale: an earlier"},
        {"'marks' [2 2 2]", "history.marks: 3 of them"},
        {"'marks' [1 2]", "history.marks[1]: 2 rows"},
        {"'trail' [{'mark' 0 'position' []}]", "history.trail: mark 0"},
        {"'marks' [2] 'trail' [{'mark' 0 'offset' 2 'position' [[0 0]]}]", "history.trail: 1 rows"},
        {"'marks' [2 2] 'trail' [{'mark' 1 'position' []} {'mark' 0 'position' []}]",
         "history.trail: a run of mark 0"},
        {"'data' {'q' {'form' 'integers'}}", "history.data.q.form: not every row"},
        {"'data' {'q' {'form' 'coded'}}", "history.data.q.form: the object"},
        {"'data' {'x' {'names' ['a']}}", "history.data.x.names: the object"},
    };
    OK("create", "{'id' 'a' 'sprites' {'position' [[1 2]]}}");
    uint64_t before = scene_digest(scene);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char call[512];
        snprintf(call, sizeof call,
                 "{'id' 'a' 'sprites' {'position' [[0 0] [1 1]]} 'data' {'q' [1 0.5]} "
                 "'style' {'trail' 2} 'history' {%s}}",
                 CASES[i][0]);
        Error error = apply(scene, "create", call);
        check(strstr(error.message, CASES[i][1]) == error.message, CASES[i][1], __FILE__, __LINE__);
    }
    CHECK(scene_digest(scene) == before);
}

int main(int argc, char **argv) {
    void (*const tests[])(Scene *) = {
        test_each_sample_call,
        test_a_state_outlives_changes,
        test_a_sequence_beyond_its_texture,
        test_motion_past_the_largest_number,
        test_a_large_object_goes_in_small_messages,
        test_keyframes_with_each_allocation_failing,
        test_a_bad_history_names_its_key,
    };
    for (size_t i = 0; argc == 1 && i < COUNT_OF(tests); i++) {
        Scene scene;
        scene_init(&scene, SIDE, SIDE, 0);
        tests[i](&scene);
        scene_finish(&scene);
        CHECK(mem_used() == 0);
    }
    long first = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    long seeds = argc > 2 ? strtol(argv[2], NULL, 10) : argc > 1 ? 1 : 150;
    for (long seed = first; seed < first + seeds; seed++) {
        test_a_random_program((int)seed);
        test_extreme_numbers_can_be_decoded((int)seed);
    }
    for (int method = 0; argc == 1 && method < METHOD_COUNT; method++)
        if (is_generated(method))
            check_covered(METHODS[method].keys, METHODS[method].name);
    DYN_ARRAY_FINISH(&covered);
    CHECK(mem_used() == 0);
    return 0;
}
