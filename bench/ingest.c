/* How fast the C client feeds a server, beside the same bytes over a bare loopback socket.
 * Usage: bench-ingest HOST:PORT. Prints one JSON object. */
#include <spritecast.h>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POINTS = 1000000, UPDATES = 50, SMALL_UPDATES = 100000, ROUNDS = 5 };

static float positions[POINTS][3];

static void require(bool ok, const char *problem) {
    if (!ok) {
        (void)fprintf(stderr, "bench-ingest: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

static void check(scast_status status) {
    require(status == SCAST_OK, scast_error());
}

static double now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double client_rate(scast_client *client, size_t count, int updates) {
    scast_object object = {
        .id = "bench-ingest", .count = count, .position = {.data = positions, .type = SCAST_F32}};
    check(scast_create(client, &object));
    double start = now();
    for (int i = 0; i < updates; i++) {
        positions[0][0] = (float)i / (float)updates;
        check(scast_update(client, &object));
    }
    check(scast_sync(client));
    return (double)count * updates / (now() - start);
}

/* Receives each message whole, and answers one byte for a round, until the writer hangs up. */
static void read_rounds(int fd) {
    for (long messages = 1;
         recv(fd, positions, sizeof positions, MSG_WAITALL) == (ssize_t)sizeof positions;
         messages++)
        if (messages % UPDATES == 0 && send(fd, "", 1, 0) != 1)
            break;
    _exit(EXIT_SUCCESS);
}

/* Returns a socket whose other end is a forked reader. */
static int start_reader(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int writer = socket(AF_INET, SOCK_STREAM, 0);
    int on = 1;
    require(listener >= 0 && writer >= 0 && bind(listener, name, size) == 0 &&
                listen(listener, 1) == 0 && getsockname(listener, name, &size) == 0 &&
                connect(writer, name, size) == 0 &&
                setsockopt(writer, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0,
            "cannot open a loopback socket");
    pid_t reader = fork();
    require(reader >= 0, "cannot fork");
    if (reader == 0) {
        (void)close(writer);
        int fd = accept(listener, NULL, NULL);
        require(fd >= 0, "cannot accept");
        read_rounds(fd);
    }
    (void)close(listener);
    return writer;
}

static double bare_rate(int fd) {
    double start = now();
    for (int i = 0; i < UPDATES; i++)
        require(send(fd, positions, sizeof positions, 0) == (ssize_t)sizeof positions,
                "short write");
    char done = 0;
    require(recv(fd, &done, 1, 0) == 1, "the reader ended early");
    return (double)POINTS * UPDATES / (now() - start);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double rates[ROUNDS]) {
    qsort(rates, ROUNDS, sizeof *rates, ascending);
    return rates[ROUNDS / 2];
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: bench-ingest HOST:PORT");
    uint32_t state = 1;
    for (size_t i = 0; i < POINTS; i++)
        for (size_t axis = 0; axis < 3; axis++) {
            state = state * 1664525U + 1013904223U;
            positions[i][axis] = (float)(state >> 8) / (float)(1 << 23) - 1;
        }

    int bare_socket = start_reader();
    scast_client *client = scast_connect(&(scast_options){.address = argv[1]});
    require(client != NULL, scast_error());

    /* The measures take turns, so that a busy spell on the machine slows them alike. */
    double large[ROUNDS];
    double bare[ROUNDS];
    double small[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        large[round] = client_rate(client, POINTS, UPDATES);
        bare[round] = bare_rate(bare_socket);
        small[round] = client_rate(client, 1, SMALL_UPDATES);
    }
    check(scast_call(client, "remove", SCAST_ARGS(scast_text("id", "bench-ingest"))));
    check(scast_close(client));
    (void)close(bare_socket);
    (void)wait(NULL);

    printf("{\"points_per_s\": %.0f, \"bare_points_per_s\": %.0f, \"small_updates_per_s\": %.0f}\n",
           median(large), median(bare), median(small));
    return EXIT_SUCCESS;
}
