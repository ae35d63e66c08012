#include "courier.h"

#include "post.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define RETRY_INTERVAL (SCAST_SECOND / 4)
#define PATIENCE SCAST_SECOND /* of a question, for a server that is away */

struct scast_courier {
    scast_options options; /* with its own copies of the texts */
    int64_t timeout;
    scast_rpc rpc;   /* the thread's */
    scast_link last; /* the thread's: the connection before, until the server ends it */
    pthread_t thread;
    int alarm[2];
    scast_courier *next_open;
    _Atomic bool in_call; /* so an exit() from a signal's handler does not wait for itself */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    scast_post post;
    size_t attempts;
    scast_status dialled; /* by the last of those */
    int64_t progress;     /* when bytes last moved */
    bool connected, polling, stopping;
    bool hurried; /* a question waits for a connection */
    bool stalled; /* the program has given up on this connection */
    char lost[SCAST_ERROR_SIZE];
};

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static scast_courier *first_open;

/* ---- The thread. It holds the lock, except while it waits or writes. ---- */

static void observe(void *context, msgpack_object event) {
    scast_post_observe(&((scast_courier *)context)->post, event);
}

/* A server that was only stalled must be done with the last connection's calls before the scene is
 * restored, or they would undo it. */
static void outlast(scast_link *last) {
    char waste[4096];
    int64_t deadline = scast_now() + last->timeout;
    while (last->fd >= 0 && scast_link_wait(last, false, deadline) &&
           !scast_link_read(last, waste, sizeof waste, &(size_t){0}))
        continue;
    scast_link_close(last);
}

static void dial(scast_courier *courier) {
    courier->rpc.events->observe = NULL;
    pthread_mutex_unlock(&courier->lock);
    scast_status status =
        scast_rpc_open(&courier->rpc, courier->options.address, courier->options.token);
    if (!status)
        outlast(&courier->last);
    pthread_mutex_lock(&courier->lock);
    courier->rpc.events->observe = observe;
    courier->connected = !status;
    courier->dialled = status;
    courier->attempts++;
    if (status)
        (void)snprintf(courier->lost, sizeof courier->lost, "%s", scast_error());
    else
        scast_post_connected(&courier->post, courier->rpc.limit);
    pthread_cond_broadcast(&courier->changed);
}

static scast_status read_responses(scast_courier *courier) {
    msgpack_unpacked response = {0};
    scast_status status = SCAST_OK;
    while (!status && !(status = scast_rpc_read(&courier->rpc, &response, &courier->progress)) &&
           response.zone)
        if (!scast_post_answered(&courier->post, &response))
            status = scast_fail(SCAST_DISCONNECTED, "the answer is not from a spritecast server");
    msgpack_unpacked_destroy(&response);
    return status;
}

static void silence(const scast_courier *courier) {
    while (read(courier->alarm[0], &(char){0}, 1) == 1)
        continue;
}

static scast_status exchange(scast_courier *courier) {
    scast_link *link = &courier->rpc.link;
    struct iovec parts[SCAST_PARTS_A_WRITE];
    size_t count = scast_post_next(&courier->post, parts, SCAST_PARTS_A_WRITE), sent = 0;
    size_t skip = courier->post.written;
    courier->polling = !count;
    pthread_mutex_unlock(&courier->lock);
    scast_status status = count ? scast_link_write(link, parts, count, skip, &sent) : SCAST_OK;
    if (!status && !sent && !scast_link_wait(link, count, SCAST_FOREVER))
        silence(courier);
    pthread_mutex_lock(&courier->lock);
    courier->polling = false;
    scast_post_wrote(&courier->post, sent);
    if (sent)
        courier->progress = scast_now();
    if (!status)
        status = read_responses(courier);
    pthread_cond_broadcast(&courier->changed);
    return status;
}

static void serve(scast_courier *courier) {
    scast_status status = SCAST_OK;
    while (!status && !courier->stopping && !courier->stalled)
        status = exchange(courier);
    if (courier->stalled)
        scast_link_timed_out(&courier->rpc.link);
    (void)snprintf(courier->lost, sizeof courier->lost, "%s", scast_error());
    silence(courier);
    courier->connected = courier->stalled = false;
    scast_post_restart(&courier->post);
    pthread_cond_broadcast(&courier->changed);
    if (courier->options.reconnect) {
        courier->last = courier->rpc.link;
        courier->rpc.link.fd = -1;
        (void)shutdown(courier->last.fd, SHUT_WR);
    }
    scast_rpc_close(&courier->rpc);
}

static void *run(void *context) {
    scast_courier *courier = context;
    pthread_mutex_lock(&courier->lock);
    dial(courier);
    while (!courier->stopping && (courier->connected || courier->options.reconnect)) {
        if (courier->connected)
            serve(courier);
        int64_t retry = scast_now() + RETRY_INTERVAL;
        while (!courier->stopping && !courier->hurried &&
               scast_condition_wait(&courier->changed, &courier->lock, retry))
            continue;
        courier->hurried = false;
        if (!courier->stopping && courier->options.reconnect)
            dial(courier);
    }
    pthread_mutex_unlock(&courier->lock);
    return NULL;
}

/* ---- The program's side. Those that wait hold the lock. ---- */

static void enter(scast_courier *courier) {
    courier->in_call = true;
    pthread_mutex_lock(&courier->lock);
}

static void leave(scast_courier *courier) {
    pthread_mutex_unlock(&courier->lock);
    courier->in_call = false;
}

static void ring(scast_courier *courier) {
    courier->polling = false;
    if (write(courier->alarm[1], "", 1) < 0)
        return; /* it is full, and so rings already */
}

static bool is_answered(const scast_post *post) {
    return !post->awaited;
}

static bool is_written(const scast_post *post) {
    return !post->unsent && !post->waiting.entries.first;
}

static bool is_all_answered(const scast_post *post) {
    return !post->flying.first && !post->waiting.entries.first;
}

/* For as long as bytes keep moving. Giving up ends the connection. */
static void await(scast_courier *courier, bool (*done)(const scast_post *post)) {
    courier->progress = scast_now();
    while (courier->connected && !done(&courier->post)) {
        int64_t deadline = courier->stalled ? SCAST_FOREVER : courier->progress + courier->timeout;
        if (!scast_condition_wait(&courier->changed, &courier->lock, deadline)) {
            courier->stalled = true;
            ring(courier);
        }
    }
}

/* An attempt that is under way may have begun before the server came back, so it allows for two. */
static void await_connection(scast_courier *courier) {
    int64_t deadline = scast_now() + (courier->timeout < PATIENCE ? courier->timeout : PATIENCE);
    size_t enough = courier->attempts + 2;
    while (courier->options.reconnect && !courier->connected && courier->attempts < enough) {
        courier->hurried = true;
        pthread_cond_broadcast(&courier->changed);
        if (!scast_condition_wait(&courier->changed, &courier->lock, deadline))
            return;
    }
}

static scast_status post(scast_courier *courier, scast_entry *entry, msgpack_unpacked *answer) {
    scast_post *post = &courier->post;
    bool asks = entry->effect == SCAST_ASKS;
    bool waits = answer && (asks || !courier->options.drop);
    bool excused = courier->options.reconnect && !asks;
    if (asks && waits)
        await_connection(courier);
    if (!courier->connected && !excused) {
        scast_entry_release(entry, &post->spares);
        return scast_fail(SCAST_DISCONNECTED, "%s", courier->lost);
    }
    post->awaited = waits && courier->connected ? entry : NULL;
    scast_post_add(post, entry, courier->options.drop || !courier->connected);
    if (courier->polling)
        ring(courier);
    if (waits || !courier->options.drop)
        await(courier, waits ? is_answered : is_written);
    if (answer && post->response.zone) {
        *answer = post->response;
        msgpack_unpacked_init(&post->response);
        return scast_rpc_unwrap(answer);
    }
    bool failed = (waits || !courier->connected) && !excused;
    return failed ? scast_fail(SCAST_DISCONNECTED, "%s", courier->lost) : SCAST_OK;
}

size_t scast_courier_limit(scast_courier *courier) {
    enter(courier);
    size_t limit = courier->post.limit;
    leave(courier);
    return limit;
}

scast_status scast_courier_send(scast_courier *courier, const scast_message *message,
                                msgpack_unpacked *answer) {
    enter(courier);
    scast_entry *entry = scast_entry_copy(message, &courier->post.spares);
    scast_status status = entry ? post(courier, entry, answer) : scast_no_memory();
    leave(courier);
    return status;
}

scast_status scast_courier_report(scast_courier *courier) {
    enter(courier);
    scast_status status = scast_post_report(&courier->post);
    leave(courier);
    return status;
}

/* So the last state arrives even if the program ends without scast_close(). */
static void deliver_all(void) {
    pthread_mutex_lock(&open_lock);
    for (scast_courier *courier = first_open; courier; courier = courier->next_open) {
        if (courier->in_call)
            continue;
        pthread_mutex_lock(&courier->lock);
        await_connection(courier);
        await(courier, is_all_answered);
        pthread_mutex_unlock(&courier->lock);
    }
    pthread_mutex_unlock(&open_lock);
}

/* In a forked child, which has none of their threads, nor any that held the lock. */
static void forget_all(void) {
    pthread_mutex_init(&open_lock, NULL);
    first_open = NULL;
}

static void register_hooks(void) {
    (void)pthread_atfork(NULL, NULL, forget_all);
    (void)atexit(deliver_all);
}

static void set_open(scast_courier *courier, bool open) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_hooks);
    pthread_mutex_lock(&open_lock);
    scast_courier **place = &first_open;
    while (*place && *place != courier)
        place = &(*place)->next_open;
    *place = open ? courier : courier->next_open;
    pthread_mutex_unlock(&open_lock);
}

static void release(scast_courier *courier) {
    scast_rpc_close(&courier->rpc);
    scast_link_close(&courier->last);
    scast_post_finish(&courier->post);
    for (int i = 0; i < 2; i++)
        if (courier->alarm[i] >= 0)
            (void)close(courier->alarm[i]);
    pthread_cond_destroy(&courier->changed);
    pthread_mutex_destroy(&courier->lock);
    free((void *)courier->options.address);
    free((void *)courier->options.token);
    free(courier);
}

static bool open_alarm(scast_courier *courier) {
    bool open = pipe(courier->alarm) == 0;
    for (int i = 0; open && i < 2; i++)
        open = fcntl(courier->alarm[i], F_SETFD, FD_CLOEXEC) == 0 &&
               fcntl(courier->alarm[i], F_SETFL, O_NONBLOCK) == 0;
    return open;
}

/* The program's signals are not for this thread. */
static bool start_thread(scast_courier *courier) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&courier->thread, NULL, run, courier) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool start(scast_courier *courier) {
    if (!courier->options.address || !courier->options.token || !open_alarm(courier))
        return false;
    courier->rpc.link.alarm = courier->alarm[0];
    return start_thread(courier);
}

/* With `drop` and `reconnect`, a server that is stopped does not hold up the job's start. */
static scast_status await_first_attempt(scast_courier *courier) {
    const scast_options *options = &courier->options;
    int64_t deadline = options->drop && options->reconnect ? scast_now() + PATIENCE : SCAST_FOREVER;
    enter(courier);
    while (!courier->attempts && scast_condition_wait(&courier->changed, &courier->lock, deadline))
        continue;
    scast_status status = courier->dialled;
    if (status == SCAST_DISCONNECTED && options->reconnect)
        status = SCAST_OK;
    if (status)
        scast_fail(status, "%s", courier->lost);
    leave(courier);
    return status;
}

scast_courier *scast_courier_create(const scast_options *options, int64_t timeout,
                                    scast_events *events) {
    scast_courier *courier = malloc(sizeof *courier);
    if (!courier) {
        scast_no_memory();
        return NULL;
    }
    *courier = (scast_courier){.options = *options,
                               .timeout = timeout,
                               .rpc = {.link = {.fd = -1, .timeout = timeout}, .events = events},
                               .last = {.fd = -1},
                               .lost = "the server has not answered yet",
                               .alarm = {-1, -1}};
    courier->options.address = strdup(options->address);
    courier->options.token = strdup(options->token);
    events->context = courier;
    pthread_mutex_init(&courier->lock, NULL);
    scast_condition_init(&courier->changed);
    scast_post_init(&courier->post, options->reconnect);
    if (!start(courier)) {
        release(courier);
        scast_fail(SCAST_SYSTEM, "out of memory, file descriptors or threads");
        return NULL;
    }
    set_open(courier, true);
    if (!await_first_attempt(courier))
        return courier;
    scast_courier_destroy(courier);
    return NULL;
}

void scast_courier_destroy(scast_courier *courier) {
    set_open(courier, false);
    pthread_mutex_lock(&courier->lock);
    courier->stopping = true;
    ring(courier);
    pthread_cond_broadcast(&courier->changed);
    pthread_mutex_unlock(&courier->lock);
    pthread_join(courier->thread, NULL);
    release(courier);
}
