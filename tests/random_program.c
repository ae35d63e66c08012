// Prints the messages of a seeded random program, for scripts/simulate. A server accepts them all,
// and what they leave does not depend on when they arrive.
//
//   spritecast-random-program SEED [large]
#include "unit/random_calls.h"

#include "server/methods/encoder/encoder.h"

// A large program is short, and has objects of more than one block.
enum { SIDE = 48, STEPS = 8, LARGE_STEPS = 2, MOST_TRIES = 20 };

static const char *const IDS[] = {"a", "a/1", "b"};

typedef struct Program {
    Generator random;
    Scene scene;
} Program;

// A CallSink's function. It prints the message if the scene accepts it.
static bool take(void *scene, const MsgpackWriter *message) {
    uint8_t *bytes = joined(message);
    bool accepted = !apply_bytes(scene, bytes, message->size).code;
    CHECK(!accepted || fwrite(bytes, message->size, 1, stdout) == 1);
    mem_release(bytes);
    return accepted;
}

static bool print(Program *program, MsgpackWriter *message) {
    return call_send(message, (CallSink){take, &program->scene});
}

static void print_fixed(Program *program, const char *method, const char *arguments) {
    MsgpackWriter writer = {0};
    encode_call(&writer, method, arguments);
    CHECK(print(program, &writer));
}

// The automatic camera refits when it has time to spare, so no picture is left to it.
static void set_camera(Program *program) {
    if (program->scene.settings.camera_set)
        return;
    print_fixed(program, "camera",
                "{'position' [2 3 7] 'target' [1 1 1] 'up' [0 1 0] 'fov' 50 'height' 6 "
                "'projection' 'perspective' 'flip_y' false 'history' {}}");
}

// A clock that runs is too slow to change the time by one bit.
static void set_clock(Program *program, double time) {
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, METHOD_CLOCK);
    write_number(map_add(args, CLOCK_TIME), time);
    write_number(map_add(args, CLOCK_RATE), chance(&program->random, 0.2) ? 1e-300 : 0);
    CHECK(print(program, &writer));
}

static void print_random(Program *program, MethodId method, const char *id) {
    for (int tries = 0; method != METHOD_CLOCK && tries < MOST_TRIES; tries++) {
        MsgpackWriter writer = {0};
        write_random_call(&writer, &program->random, &program->scene, method, id);
        if (print(program, &writer))
            break;
    }
    set_camera(program);
}

// As a simulation does at each step.
static void advance(Program *program, const char *id) {
    Generator *random = &program->random;
    const Node *node = scene_find(&program->scene, text_of(id));
    if (!node || !node->sprites->count || chance(random, 0.4)) {
        print_random(program, METHOD_APPEND, id);
        return;
    }
    MsgpackWriter writer = {0};
    OpenMap args = call_open(&writer, random->method = METHOD_UPDATE);
    size_t rows = node->sprites->count;
    write_string(map_add(args, EDIT_ID), id);
    if (chance(random, 0.3)) {
        write_random_rows(map_add(args, EDIT_INDICES), random, NULL, 1, 1, rows);
        rows = 1;
    }
    write_random_rows(map_add(map_add_map(args, EDIT_SPRITES), COLUMN_POSITION), random,
                      &SPRITES_KEYS[COLUMN_POSITION], rows, 3, 0);
    print(program, &writer);
}

// Few random values of `history` fit their object, but the encoder's do.
static void restore_an_object(Program *program) {
    const SceneState *state = scene_state(&program->scene);
    if (state->object_count)
        CHECK(encode_object(&state->objects[below(&program->random, state->object_count)],
                            (CallSink){take, &program->scene}));
    mem_release(state);
}

static void print_step(Program *program, bool large) {
    Generator *random = &program->random;
    set_clock(program, program->scene.time + uniform(random, -0.05, 0.4));
    for (size_t i = 0; i < COUNT_OF(IDS); i++)
        if (chance(random, 0.5))
            advance(program, IDS[i]);
    for (size_t calls = below(random, 6); calls; calls--) {
        MethodId method = random_method(random);
        print_random(program, method, IDS[below(random, COUNT_OF(IDS))]);
    }
    if (!large && chance(random, 0.08))
        restore_an_object(program);
    print_random(program, METHOD_STEP, "");
}

int main(int argc, char **argv) {
    CHECK(argc == 2 || argc == 3);
    long seed = strtol(argv[1], NULL, 10);
    bool large = argc == 3;
    Program program = {.random = {.seed = {3, (unsigned short)seed, (unsigned short)(seed >> 16)},
                                  .large = large ? BLOCK_ROWS + 2 : 10}};
    scene_init(&program.scene, SIDE, SIDE, 0);
    set_clock(&program, 1);
    set_camera(&program);
    print_random(&program, METHOD_TEXTURE, "a");
    print_random(&program, METHOD_MESH, "a");
    for (size_t i = 0; i < COUNT_OF(IDS); i++)
        print_random(&program, METHOD_CREATE, IDS[i]);
    for (int step = 0; step < (large ? LARGE_STEPS : STEPS); step++)
        print_step(&program, large);
    scene_finish(&program.scene);
    return 0;
}
