/* Uses the C client for test_c_harmless.py: harmless CASE ADDRESS [PATH]. */
#include <spritecast.h>

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { MANY = 100000 };

static scast_client *client;
static scast_options options;
static const char *path;
static float many[MANY][3];

static void report(const char *label, scast_status status) {
    printf("%s %d %s\n", label, status, status ? scast_error() : "");
    (void)fflush(stdout);
}

static scast_status put(scast_status (*call)(scast_client *, const scast_object *), const char *id,
                        float value) {
    for (int i = 0; i < MANY; i++)
        many[i][0] = many[i][1] = many[i][2] = value;
    scast_object object = {.id = id, .count = MANY, .position = {.data = many, .type = SCAST_F32}};
    return call(client, &object);
}

static void subscribe(const char *event) {
    scast_call(client, "subscribe", SCAST_ARGS(scast_texts("events", 1, &event)));
}

static void be_a_child(bool closes) {
    report("child_update", put(scast_update, "a", 2));
    report("child_sync", scast_sync(client));
    report("child_event", scast_event(client, 0.1) ? SCAST_OK : SCAST_DISCONNECTED);
    if (closes)
        report("child_close", scast_close(client));
    scast_client *inherited = client;
    client = scast_connect(&options);
    report("child_own", put(scast_create, closes ? "closer" : "leaver", 2));
    report("child_own_close", scast_close(client));
    client = inherited;
    exit(EXIT_SUCCESS);
}

/* An event is on its way to the parent as each child starts. */
static void forks(void) {
    subscribe("error");
    put(scast_create, "a", 0);
    for (int closes = 0; closes < 2; closes++) {
        scast_send(client, "input", SCAST_ARGS(scast_text("type", "none")));
        put(scast_update, "a", 1);
        int status = -1;
        if (fork() == 0)
            be_a_child(closes);
        put(scast_update, "a", 1);
        (void)wait(&status);
        printf("exit%d %d\n", closes, status);
        report("refusal", scast_sync(client));
    }
    report("sync", scast_sync(client));
}

/* The child lives until the test closes its input. */
static void leave_a_child(void) {
    if (fork() == 0)
        _exit(getchar() != EOF);
}

/* Threads that start later inherit the traps. */
static void trap_all(void) {
    feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() & ~_MM_MASK_DENORM);
#endif
}

static void odd_numbers(void) {
    static const float singles[] = {NAN, __builtin_nansf(""), -INFINITY, FLT_TRUE_MIN, -FLT_MAX, 0};
    static const double odd[] = {NAN,          __builtin_nans(""), INFINITY,
                                 DBL_TRUE_MIN, -DBL_MAX,           DBL_MAX};
    scast_array column = {.data = singles, .type = SCAST_F32};
    scast_object object = {.id = "a",
                           .count = 6,
                           .x = column,
                           .y = column,
                           .data = SCAST_ARGS(scast_column("q", 6, &column))};
    scast_create(client, &object);
    scast_update_rows(client, &object, 0);
    scast_call(client, "get", SCAST_ARGS(scast_text("id", "a")));
    double got[6] = {0};
    uint64_t bits[6];
    printf("column %zu", scast_answer_numbers(client, "data.q", 6, got));
    memcpy(bits, got, sizeof bits);
    for (int i = 0; i < 6; i++)
        printf(" %llx", (unsigned long long)bits[i]);
    printf("\nwhole %zu\n", scast_answer_integers(client, "data.q", 0, NULL));
    scast_answer_number(client, "absent");
    scast_answer_numbers(client, "absent", 6, got);
    printf("absent %lld\n", (long long)scast_answer_integer(client, "absent", -7));
    report("sync", scast_sync(client));

    subscribe("changed");
    for (int i = 0; i < 6; i++) {
        scast_send(client, "update",
                   SCAST_ARGS(scast_number("id", odd[i]), scast_number("offset", odd[i])));
        scast_sync(client);
        subscribe("key"); /* so that `changed` comes again, and ends an endless wait */
        subscribe("changed");
        scast_event(client, odd[i]);
        scast_options other = options;
        other.timeout = odd[i];
        scast_close(scast_connect(&other));
    }
    while (scast_event(client, 0.001))
        continue;
}

static void save(void) {
    const char *limit = getenv("FILE_LIMIT");
    if (limit)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){strtoul(limit, NULL, 10), RLIM_INFINITY});
    report("save",
           scast_screenshot(client, path,
                            SCAST_ARGS(scast_integers("size", 2, (int64_t[]){1500, 1000}))));
}

/* It takes no event until the test writes a line. */
static void lag(void) {
    scast_call(client, "subscribe",
               SCAST_ARGS(scast_texts("events", 3, (const char *[]){"key", "control", "hover"})));
    report("ready", scast_call(client, "clock", NULL)); /* with `drop`, only a question waits */
    (void)getchar();
    report("sync", scast_sync(client));
    printf("events 0");
    for (const char *name; (name = scast_event(client, 0));) {
        const char *key = scast_answer_text(client, "key");
        printf(" %s", key ? key : name);
    }
    printf("\n");
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"forks", forks},
                 {"orphan", leave_a_child},
                 {"numbers", odd_numbers},
                 {"save", save},
                 {"lag", lag}};
    path = argc > 3 ? argv[3] : NULL;
    options = (scast_options){
        .address = argv[2], .drop = getenv("DROP"), .reconnect = getenv("RECONNECT")};
    trap_all();
    client = scast_connect(&options);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    report("close", scast_close(client));
    return EXIT_SUCCESS;
}
