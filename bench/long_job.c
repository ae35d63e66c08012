/* A C job with `drop` and `reconnect`: long_job stopped|small|away ADDRESS [SERVER'S PID].
 * It prints its figures as JSON. The baseline's library runs it too. */
#include <spritecast.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROWS = 1000000, STEPS = 20, TURNS = 15, SMALL_CALLS = 100000 };

static scast_client *client;
static float xyz[ROWS][3], values[ROWS];
static scast_object cloud = {.id = "cloud",
                             .count = ROWS,
                             .position = {.data = xyz, .type = SCAST_F32},
                             .value = {.data = values, .type = SCAST_F32}};

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *turns) {
    qsort(turns, TURNS, sizeof *turns, compare);
    return turns[TURNS / 2];
}

static void set_opacity(const char *id, double opacity) {
    scast_update(client,
                 &(scast_object){.id = id, .style = SCAST_ARGS(scast_number("opacity", opacity))});
}

/* As the job must, the bare copy keeps one step while it takes the next. */
static void stopped(pid_t server) {
    static char copies[2][sizeof xyz + sizeof values];
    static char *volatile copy;
    double ours[TURNS], bare[TURNS];
    scast_create(client, &cloud);
    scast_sync(client);
    kill(server, SIGSTOP);
    for (int turn = 0; turn < TURNS; turn++) {
        double start = seconds(CLOCK_MONOTONIC);
        for (int step = 0; step < STEPS; step++) {
            cloud.count--;
            scast_update(client, &cloud);
            set_opacity("cloud", 1.0 / (step + 1));
            scast_send(client, "step", NULL);
        }
        ours[turn] = seconds(CLOCK_MONOTONIC) - start;
        for (int step = 0; step < STEPS; step++) {
            copy = copies[step % 2];
            memcpy(copy, xyz, sizeof xyz);
            memcpy(copy + sizeof xyz, values, sizeof values);
        }
        bare[turn] = seconds(CLOCK_MONOTONIC) - start - ours[turn];
    }
    kill(server, SIGCONT);
    printf("{\"step\": %g, \"copy\": %g}\n", median(ours) / STEPS, median(bare) / STEPS);
}

static void small(void) {
    scast_object row = {.id = "cloud", .count = 1, .value = cloud.value};
    cloud.count = 1000;
    scast_create(client, &cloud);
    scast_sync(client);
    double start = seconds(CLOCK_MONOTONIC), busy = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < SMALL_CALLS / 2; i++) {
        set_opacity("cloud", (double)i / SMALL_CALLS);
        scast_update_rows(client, &row, (size_t)i % cloud.count);
    }
    scast_sync(client);
    printf("{\"call\": %g, \"busy\": %g}\n", (seconds(CLOCK_MONOTONIC) - start) / SMALL_CALLS,
           (seconds(CLOCK_PROCESS_CPUTIME_ID) - busy) / SMALL_CALLS);
}

static double peak_bytes(void) {
    FILE *status = fopen("/proc/self/status", "r"); /* getrusage() has the parent's peak too */
    char line[256] = "";
    while (status && fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", 6) != 0)
        continue;
    if (!status || fclose(status))
        exit(EXIT_FAILURE);
    return 1024 * strtod(line + 6, NULL);
}

static void away(void) {
    double before = peak_bytes();
    scast_object row = {.id = "cloud", .count = 1, .value = cloud.value};
    scast_create(client, &cloud);
    for (int round = 0; round < 250000; round++) {
        char id[20];
        (void)snprintf(id, sizeof id, "bullet%d", round);
        scast_create(client, &(scast_object){.id = id, .count = 1, .position = cloud.position});
        scast_send(client, "remove", SCAST_ARGS(scast_text("id", id)));
        if (round % 1000)
            scast_update_rows(client, &row, (size_t)round * 997 % ROWS);
        else
            scast_update(client, &cloud);
        scast_send(client, "step", NULL);
    }
    printf("{\"growth\": %g, \"scene\": %zu}\n", peak_bytes() - before, sizeof xyz + sizeof values);
}

int main(int argc, char **argv) {
    if (argc < 3)
        return EXIT_FAILURE;
    for (int row = 0; row < ROWS; row++)
        xyz[row][0] = xyz[row][1] = xyz[row][2] = values[row] = (float)row;
    client = scast_connect(&(scast_options){.address = argv[2], .drop = true, .reconnect = true});
    if (strcmp(argv[1], "away") == 0) {
        away();
        return EXIT_SUCCESS;
    }
    if (argc > 3)
        stopped((pid_t)strtol(argv[3], NULL, 10));
    else
        small();
    return scast_close(client) ? EXIT_FAILURE : EXIT_SUCCESS;
}
