/* Uses the C client for test_c_client.py: driver CASE ADDRESS [TOKEN]. */
#include <spritecast.h>

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MANY = 300000 };

static scast_client *client;
static const double xyz[4][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
static const scast_array four = {.data = xyz, .type = SCAST_F64};
static float many[MANY][3];
static const scast_object large = {
    .id = "large", .count = MANY, .position = {.data = many, .type = SCAST_F32}};

static void report(const char *label, scast_status status) {
    printf("%s %d %s\n", label, status, status ? scast_error() : "");
    (void)fflush(stdout);
}

#define CREATE(name, ...)                                                                          \
    report(name, scast_create(client, &(scast_object){.id = name, __VA_ARGS__}))

static void layouts(void) {
    struct {
        char tag;
        float r[3];
    } structs[4];
    double planes[3][4];
    int32_t narrow[4][3];
    int64_t wide[4][3];
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 3; k++) {
            planes[k][i] = xyz[i][k];
            structs[i].r[k] = (float)xyz[i][k];
            wide[3 - i][k] = narrow[i][k] = (int32_t)xyz[i][k];
        }
    CREATE("packed", .count = 4, .position = four);
    CREATE("structs", .count = 4, .position = {structs->r, SCAST_F32, 0, sizeof *structs, 0});
    CREATE("planes", .count = 4, .position = {planes, SCAST_F64, 0, 8, sizeof *planes});
    CREATE("integers", .count = 4, .position = {.data = narrow, .type = SCAST_I32});
    CREATE("reversed", .count = 4, .position = {wide[3], SCAST_I64, 0, -24, 0});
    CREATE("separate", .count = 4, .x = {.data = planes[0], .type = SCAST_F64},
           .y = {.data = planes[1], .type = SCAST_F64}, .z = {&xyz[0][2], SCAST_F64, 0, 24, 0});
    CREATE("flat", .count = 4, .position = {xyz, SCAST_F64, 2, 24, 0});
    CREATE("empty", .position = {.type = SCAST_F32});

    for (int i = 0; i < MANY; i++)
        for (int k = 0; k < 3; k++)
            many[i][k] = (float)(3 * i + k);
    report("large", scast_create(client, &large));
    CREATE("halved", .count = MANY / 2, .position = {many, SCAST_F32, 0, 24, 0});
    report("update", scast_update(client, &large));
    memset(many, 0, sizeof many);
}

static void columns(void) {
    const uint8_t bytes[4][5] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}};
    const double *n = (const double[]){1, 2, 3, 4, 5, 6, 7, 8, 9};
    report("clock", scast_call(client, "clock", SCAST_ARGS(scast_number("rate", 0))));
    CREATE("all", .count = 4, .position = four, .drift = four, .color = {bytes, SCAST_U8, 4, 5, 0},
           .size = {n, SCAST_F64, 2, 0, 0}, .value = {.data = n + 1, .type = SCAST_F64},
           .rotation = {.data = n + 2, .type = SCAST_F64},
           .spin = {.data = n + 3, .type = SCAST_F64}, .frame = {.data = n + 4, .type = SCAST_F64},
           .lifetime = {.data = n + 5, .type = SCAST_F64},
           .style = SCAST_ARGS(scast_text("shape", "square"), scast_bool("visible", false),
                               scast_bool("fade", true), scast_number("layer", -2),
                               scast_number("opacity", 0), scast_vector("range", 2, n),
                               scast_rows("colormap", 2, 3, (double[]){1, 0, 0, 0, 0, 1})),
           .transform = SCAST_ARGS(scast_vector("position", 3, n)));
    CREATE("pixels", .count = 4, .position = four, .size_px = {.data = n, .type = SCAST_F64},
           .style = SCAST_ARGS(scast_text("shape", "glow")));
    report("nil", scast_update(client, &(scast_object){.id = "pixels",
                                                       .style = SCAST_ARGS(scast_nil("shape"))}));
}

static void rows(void) {
    scast_object one = {.id = "a", .count = 1, .position = {.data = xyz[3], .type = SCAST_F64}};
    report("hold", scast_call(client, "clock",
                              SCAST_ARGS(scast_number("rate", 0), scast_number("time", 0))));
    CREATE("a", .count = 4, .position = four);
    report("offset", scast_update_rows(client, &one, 0));
    one.position = four;
    report("append", scast_append(client, &one));
    one.indices = (scast_array){.data = (int32_t[]){2}, .type = SCAST_I32};
    report("indices", scast_update(client, &one));
    scast_object grown = {.id = "a", .transform = SCAST_ARGS(scast_number("scale", 3))};
    report("animate", scast_animate(client, &grown, SCAST_ARGS(scast_number("duration", 2))));
    one.position = (scast_array){0};
    one.rotation = (scast_array){.data = (double[]){4}, .type = SCAST_F64};
    report("row", scast_animate(client, &one, SCAST_ARGS(scast_number("duration", 2))));
    report("later", scast_send(client, "clock", SCAST_ARGS(scast_number("time", 1))));
}

static void keys(void) {
    const int64_t numbers[] = {7, INT64_MAX, 9, 10};
    const char *const names[] = {"a", "b", "c", "d"};
    const scast_arg *style = SCAST_ARGS(scast_text("key", "k"));
    const scast_array last = {.data = xyz[3], .type = SCAST_F64};
    CREATE("numbered", .count = 4, .position = four, .style = style,
           .data = SCAST_ARGS(scast_integers("k", 4, numbers)));
    CREATE("named", .count = 4, .position = four, .style = style,
           .data = SCAST_ARGS(scast_texts("k", 4, names)));
    scast_object numbered = {.id = "numbered", .count = 1, .position = last};
    scast_object named = {.id = "named", .count = 1, .position = last, .text_keys = names + 1};
    numbered.keys = (scast_array){.data = numbers + 1, .type = SCAST_I64};
    report("by_number", scast_update(client, &numbered));
    report("by_name", scast_update(client, &named));
}

static void pictures(void) {
    const unsigned char strip[] = {255, 0, 0, 0, 255, 0};
    report("pixels",
           scast_texture(client, &(scast_image){.id = "strip",
                                                .pixels = strip,
                                                .width = 2,
                                                .height = 1,
                                                .channels = 3,
                                                .args = SCAST_ARGS(scast_number("columns", 2))}));
    CREATE("a", .count = 1, .position = four,
           .style = SCAST_ARGS(scast_text("texture", "strip"), scast_number("frame", 1),
                               scast_number("size_px", 8)));
    /* Two rows of two, stored from the bottom up and with a third column to skip. */
    const double grid[2][3] = {{2, 3, 9}, {0, 1, 9}};
    report(
        "values",
        scast_texture(client, &(scast_image){.id = "grid",
                                             .width = 2,
                                             .height = 2,
                                             .values = {.data = grid[1],
                                                        .type = SCAST_F64,
                                                        .stride = -(ptrdiff_t)sizeof *grid},
                                             .args = SCAST_ARGS(scast_text("filter", "nearest"))}));
    CREATE("field", .count = 1, .position = four,
           .style = SCAST_ARGS(scast_text("texture", "grid"), scast_text("colormap", "gray"),
                               scast_text("space", "screen"), scast_number("size_px", 4),
                               scast_vector("anchor", 2, (double[]){0, 0})),
           .transform = SCAST_ARGS(scast_number("scale", 1e-9)));
    const scast_arg *size = SCAST_ARGS(scast_vector("size", 2, (double[]){32, 16}));
    report("png", scast_screenshot(client, "a.png", size));
    report("jpeg", scast_screenshot(client, "a.JPG", size));
    report("ending", scast_screenshot(client, "a.bmp", size));
    report("folder", scast_screenshot(client, "missing/a.png", size));

    static char bytes[4096];
    FILE *file = fopen("a.png", "rb");
    if (!file)
        return;
    scast_image image = {.id = "file", .image = bytes, .image_size = fread(bytes, 1, 4096, file)};
    (void)fclose(file);
    report("image", scast_texture(client, &image));
}

static void misuse(void) {
    scast_array x = {.data = xyz, .type = SCAST_F64};
    CREATE("untyped", .count = 4, .position = {.data = xyz});
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the fault to catch
    CREATE("type", .count = 4, .position = {.data = xyz, .type = (scast_type)99});
    CREATE("null", .count = 4, .position = four, .color = {.type = SCAST_U8});
    CREATE("width", .count = 1, .position = {xyz, SCAST_F64, 5, 0, 0});
    CREATE("inner", .count = 4, .position = {xyz, SCAST_F64, 0, 0, 32});
    CREATE("both", .count = 4, .position = four, .x = x, .y = x);
    CREATE("lone", .count = 4, .x = x);
    CREATE("mixed", .count = 4, .x = x, .y = {.data = xyz, .type = SCAST_F32});
    CREATE("text", .count = 4, .position = four, .style = SCAST_ARGS(scast_text("shape", NULL)));
    CREATE("negative", .count = (size_t)-1, .position = four);
    report("oversize", scast_update(client, &large));
    report("id", scast_create(client, &(scast_object){.count = 4, .position = four}));
    report("object", scast_update(client, NULL));
    report("method", scast_call(client, NULL, NULL));
    report("texture", scast_texture(client, &(scast_image){.id = "t"}));
    CREATE("good", .count = 4, .position = four);
}

static void refusals(void) {
    CREATE("typo", .count = 4, .position = four, .style = SCAST_ARGS(scast_number("siez", 1)));
    scast_object absent = {.id = "absent", .count = 4, .position = four};
    for (int i = 0; i < 150; i++)
        report("streamed", scast_update(client, &absent));
    report("sync", scast_sync(client));
    report("again", scast_sync(client));
    report("last", scast_append(client, &absent));
}

/* The test ends or stops the server, then writes a line. */
static void loss(void) {
    (void)getchar();
    scast_status status = SCAST_OK;
    for (int i = 0; i < 1000 && !status; i++)
        status = scast_update(client, &large);
    report("update", status);
    report("later", scast_send(client, "step", NULL));
}

#define COLUMN(key, values, kind, numbers)                                                         \
    scast_column(key, 4, &(scast_array){.data = (values), .type = (kind), .width = (numbers)})

static void additions(void) {
    const char *const names[] = {"C", "O", "C", "H"};
    const scast_array first = {.data = xyz, .type = SCAST_F64};
    const int64_t serials[] = {1, 2, 3, (1LL << 53) + 1};
    const int32_t pairs[][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}}, codes[] = {1, 1, 0, 0};
    const scast_arg *coded =
        SCAST_ARGS(COLUMN("codes", codes, SCAST_I32, 0), scast_texts("names", 2, names));
    const scast_arg *test = SCAST_ARGS(scast_texts("in", 2, names));
    CREATE("all", .count = 4, .position = four, .direction = four, .weight = first, .text = names,
           .orientation = {.data = (float[4][4]){{1}, {1}, {1}, {1}}, .type = SCAST_F32},
           .opacity = {.data = (float[]){0, 0.25F, 0.5F, 1}, .type = SCAST_F32},
           .mirror_x = {.data = (bool[]){1, 0, 0, 1}, .type = SCAST_U8},
           .mirror_y = {.data = codes, .type = SCAST_I32},
           .links = SCAST_ARGS(COLUMN("pairs", pairs, SCAST_I32, 2), scast_text("shape", "rod"),
                               COLUMN("value", codes, SCAST_I32, 0)),
           .faces = SCAST_ARGS(
               scast_column("triangles", 1,
                            &(scast_array){.data = pairs, .type = SCAST_I32, .width = 3}),
               scast_vector("value", 1, (double[]){2.5})),
           .data = SCAST_ARGS(COLUMN("serial", serials, SCAST_I64, 0),
                              scast_texts("element", 4, names), scast_map("coded", coded)),
           .style = SCAST_ARGS(scast_text("color_by", "element"),
                               scast_map("where", SCAST_ARGS(scast_map("element", test)))));
    const scast_arg *cell =
        SCAST_ARGS(scast_vector("origin", 3, *xyz),
                   scast_rows("vectors", 3, 3, (double[]){1, 0, 0, 1, 1, 0, 0, 0, 1}));
    report("view", scast_call(client, "view",
                              SCAST_ARGS(scast_map("cell", cell),
                                         scast_rows("clip", 1, 4, (double[]){0, 0, 1, 99}))));
}

static void say(const char *label, const char *path) {
    const char *text = scast_answer_text(client, path);
    if (text)
        printf("%s 0 %s\n", label, text);
    else
        printf("%s 0 %g\n", label, scast_answer_number(client, path));
}

static void answers(void) {
    CREATE("a", .count = 4, .position = four, .style = SCAST_ARGS(scast_text("blend", "density")),
           .data = SCAST_ARGS(COLUMN("a.b", ((int32_t[]){-1, 2, 3, 4}), SCAST_I32, 0)));
    scast_call(client, "list", NULL);
    say("id", "objects.0.id");
    say("count", "objects.0.count");
    say("absent", "objects.1.count");
    double numbers[32 * 16] = {0}, sum = 0;
    scast_call(client, "get",
               SCAST_ARGS(scast_text("id", scast_answer_text(client, "objects.0.id"))));
    size_t count = scast_answer_numbers(client, "data.a.b", 2, numbers);
    printf("data %zu %g %g %g\n", count, numbers[0], numbers[1], numbers[2]);
    const scast_arg *camera = SCAST_ARGS(scast_vector("rect", 4, (double[]){-10, -10, 40, 40}));
    report("field",
           scast_screenshot(client, "a.png",
                            SCAST_ARGS(scast_vector("size", 2, (double[]){32, 16}),
                                       scast_number("scale", 2), scast_map("camera", camera),
                                       scast_text("field", "a"))));
    count = scast_answer_numbers(client, "field", sizeof numbers / sizeof *numbers, numbers);
    for (size_t i = 0; i < count; i++)
        sum += numbers[i] * scast_answer_number(client, "pixel_area");
    printf("weight %zu %.2f\n", count, sum);

    char path[256];
    (void)snprintf(path, sizeof path, "data.n%0200d", 1);
    const char *const texts[] = {"C", "O", "C", "H"};
    CREATE("b", .count = 4, .position = four,
           .data = SCAST_ARGS(scast_texts(path + strlen("data."), 4, texts)));
    scast_call(client, "get", SCAST_ARGS(scast_text("id", "b")));
    (void)snprintf(path, sizeof path, "data.n%0200d.3", 1);
    say("long_name", path);
}

/* Its three rows lie at one place, and `where` leaves the second. */
static void integers(void) {
    const int64_t serials[] = {1LL << 53, (1LL << 53) + 1, INT64_MIN};
    const scast_arg *test =
        SCAST_ARGS(scast_integer("min", -serials[1]), scast_integers("in", 1, serials + 1));
    const scast_array column = {.data = serials, .type = SCAST_I64};
    CREATE("9223372036854775807", .count = 3,
           .position = {.data = (float[]){1, 1, 1, 1, 1, 1}, .type = SCAST_F32, .width = 2},
           .data = SCAST_ARGS(scast_column("serial", 3, &column)),
           .style = SCAST_ARGS(scast_number("size_px", 4000), scast_number("opacity", 0.5),
                               scast_map("where", SCAST_ARGS(scast_map("serial", test)))));
    scast_call(client, "pick", SCAST_ARGS(scast_number("x", 300), scast_number("y", 200)));
    printf("picked 0 %" PRId64 "\n", scast_answer_integer(client, "data.serial", -1));
    scast_call(client, "get", SCAST_ARGS(scast_integer("id", INT64_MAX)));
    int64_t got[3] = {0};
    size_t count = scast_answer_integers(client, "data.serial", 3, got);
    printf("column %zu %" PRId64 " %" PRId64 " %" PRId64 "\n", count, got[0], got[1], got[2]);
    count = scast_answer_integers(client, "sprites.position", 1, got);
    printf("positions %zu %" PRId64 "\n", count, got[0]);
    printf("fraction 0 %" PRId64 "\n", scast_answer_integer(client, "style.opacity", -1));
}

/* The test stops the server, then writes a line. The first calls fill the link. */
static void replaced(void) {
    (void)getchar();
    for (char id[] = "0"; *id < '6'; ++*id)
        scast_create(client, &(scast_object){.id = id, .count = MANY, .position = large.position});
    scast_create(client, &(scast_object){.id = "b", .count = 4, .position = four});
    scast_update(client, &(scast_object){.id = "b", .style = SCAST_ARGS(scast_number("layer", 3))});
    scast_object refused = {.id = "b",
                            .count = 4,
                            .position = four,
                            .style = SCAST_ARGS(scast_text("texture", "absent"))};
    for (int i = 0; i < 3; i++)
        scast_create(client, &refused);
    refused.count = MANY;
    refused.position = large.position;
    scast_create(client, &refused);
    scast_texture(client,
                  &(scast_image){.id = "t", .pixels = (uint8_t[4]){0}, .width = 1, .height = 1});
    report("sent", scast_texture(client, &(scast_image){.id = "t", .image = "?", .image_size = 1}));
}

static void offer_controls(void) {
    const char *const events[] = {"control", "seek"};
    scast_call(client, "subscribe", SCAST_ARGS(scast_texts("events", 2, events)));
    scast_call(client, "control", SCAST_ARGS(scast_text("id", "dt"), scast_text("type", "slider")));
    scast_call(client, "timeline", SCAST_ARGS(scast_number("steps", 9)));
    report("offered", scast_sync(client));
}

/* The test moves the slider, and then the timeline. */
static void steering(void) {
    printf("early 0 %s\n", scast_event(client, 0) ? "some" : "none");
    offer_controls();
    for (const char *name = ""; strcmp(name, "seek") != 0 && (name = scast_event(client, 60));)
        say(name, strcmp(name, "seek") ? "value" : "step");
}

/* Each line from the test says that the server is now stopped, or new. It ends without closing. */
static void long_job(void) {
    enum { STEPS = 100, RING = 10000 };
    report(
        "texture",
        scast_texture(
            client, &(scast_image){.id = "t", .pixels = (uint8_t[4]){0}, .width = 1, .height = 1}));
    scast_send(client, "camera", SCAST_ARGS(scast_vector("position", 3, xyz[0])));
    scast_object ring = {
        .id = "ring",
        .count = RING,
        .position = large.position,
        .style = SCAST_ARGS(scast_number("capacity", RING), scast_text("texture", "t"))};
    report("ring", scast_create(client, &ring));
    ring.style = NULL;
    for (int step = 0; step < 20 * STEPS; step++) {
        scast_append(client, &ring);
        scast_sync(client);
    }
    CREATE("few", .count = 4, .position = four);
    scast_object few = {.id = "few", .data = SCAST_ARGS(COLUMN("q", xyz, SCAST_F64, 0))};
    scast_update(client, &few);
    scast_update(client,
                 &(scast_object){.id = "few", .style = SCAST_ARGS(scast_text("color_by", "q"))});
    scast_update(client, &few);
    report("large", scast_create(client, &large));
    scast_object moved = {.id = "split", .count = MANY, .position = large.position};
    scast_object valued = {.id = "split", .count = MANY, .value = large.position};
    scast_object one = {.id = "split", .count = 1, .rotation = four};
    one.indices = (scast_array){.data = &(int32_t){0}, .type = SCAST_I32};
    CREATE("split", .count = MANY, .position = large.position, .rotation = large.position);
    report("ready", scast_sync(client));
    (void)getchar();
    scast_object changing = large;
    for (int step = 1; step <= STEPS; step++) {
        many[0][0] = (float)step;
        changing.count--;
        scast_status status = scast_update(client, &changing);
        scast_update(client, &(scast_object){.id = "large",
                                             .style = SCAST_ARGS(scast_number("layer", step))});
        scast_update_rows(client, &(scast_object){.id = "large", .count = 4, .position = four}, 1);
        scast_update(client, &moved);
        scast_update(client, &valued);
        scast_update(client, &one);
        scast_send(client, "step", NULL);
        if (status || step == STEPS)
            report("stepped", status);
    }
    scast_update(client, &(scast_object){.id = "spare"}); /* it sets nothing */
    scast_create(client, &(scast_object){.id = "spare", .position = four});
    (void)getchar();
    exit(EXIT_SUCCESS);
}

static void move_to(double x) {
    scast_array point = {.data = (double[]){x, 0, 0}, .type = SCAST_F64};
    scast_update(client, &(scast_object){.id = "a", .count = 1, .position = point});
}

/* Each line from the test says that the server is now stopped, or has nothing left to do. */
static void stall(void) {
    CREATE("a", .count = 1, .position = four);
    report("ready", scast_sync(client));
    (void)getchar();
    const scast_arg *first_row =
        SCAST_ARGS(scast_text("id", "large"), scast_vector("indices", 1, (double[]){0}));
    for (int step = 0; step < 200; step++) {
        scast_send(client, "remove", first_row); /* the server takes many turns over these */
        move_to(step);
    }
    report("stalled", scast_sync(client));
    move_to(-1);
    (void)getchar();
}

static void leave(int number) {
    exit(number); // NOLINT(bugprone-signal-handler,cert-sig30-c): jobs do this all the same
}

/* The test stops the server, and then sends SIGTERM. */
static void terminated(void) {
    (void)signal(SIGTERM, leave);
    report("ready", scast_create(client, &large));
    for (;;)
        scast_update(client, &large);
}

static void one_step(void) {
    report("step", scast_send(client, "step", NULL));
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"layouts", layouts},     {"columns", columns},  {"rows", rows},
                 {"step", one_step},       {"misuse", misuse},    {"pictures", pictures},
                 {"keys", keys},           {"loss", loss},        {"refusals", refusals},
                 {"additions", additions}, {"answers", answers},  {"steering", steering},
                 {"job", long_job},        {"stall", stall},      {"terminated", terminated},
                 {"integers", integers},   {"replaced", replaced}};
    const char *timeout = getenv("TIMEOUT");
    client = scast_connect(&(scast_options){.address = argv[2],
                                            .token = argc > 3 ? argv[3] : NULL,
                                            .timeout = timeout ? strtod(timeout, NULL) : 0,
                                            .drop = getenv("DROP"),
                                            .reconnect = getenv("RECONNECT")});
    report("connect", client ? SCAST_OK : SCAST_DISCONNECTED);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    report("close", scast_close(client));
    return EXIT_SUCCESS;
}
