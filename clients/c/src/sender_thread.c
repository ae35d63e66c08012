#include "sender_thread.h"

#include "send_queue.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define RETRY_INTERVAL (SCAST_SECOND / 4)
#define PATIENCE SCAST_SECOND /* of a question, for a server that is away */

struct scast_sender {
    scast_options options; /* with its own copies of the texts */
    int64_t timeout;
    scast_rpc rpc;         /* the thread's */
    scast_connection last; /* the thread's: the connection before, until the server ends it */
    int64_t last_id;       /* the thread's: what the server calls that one */
    pthread_t thread;
    int wakeup[2];
    scast_sender *next_open;
    _Atomic bool in_call; /* so an exit() from a signal's handler does not wait for itself */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    scast_send_queue queue;
    size_t attempts;
    scast_status dialled; /* by the last of those */
    int64_t progress;     /* when bytes last moved */
    bool connected, polling, stopping;
    bool hurried; /* a question waits for a connection */
    bool stalled; /* the program has given up on this connection */
    char lost[SCAST_ERROR_SIZE];
};

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static scast_sender *first_open;

/* ---- The thread. It holds the lock, except while it waits or writes. ---- */

static void observe(void *context, msgpack_object event) {
    scast_send_queue_observe(&((scast_sender *)context)->queue, event);
}

/* The last connection's calls must not land on the restored scene. A server that was only stalled
 * gets the time-out to apply them, and is then told to discard the rest. */
static scast_status retire_last(scast_sender *sender) {
    scast_connection *last = &sender->last;
    char waste[4096];
    int64_t deadline = scast_now() + last->timeout;
    while (last->fd >= 0 && scast_connection_wait(last, false, deadline) &&
           !scast_connection_read(last, waste, sizeof waste, &(size_t){0}))
        continue;
    scast_connection_close(last);
    return sender->last_id > 0 ? scast_rpc_replace(&sender->rpc, sender->last_id) : SCAST_OK;
}

static void dial(scast_sender *sender) {
    sender->rpc.events->observe = NULL;
    pthread_mutex_unlock(&sender->lock);
    scast_status status =
        scast_rpc_open(&sender->rpc, sender->options.address, sender->options.token);
    if (!status)
        status = retire_last(sender);
    pthread_mutex_lock(&sender->lock);
    sender->rpc.events->observe = observe;
    sender->connected = !status;
    sender->dialled = status;
    sender->attempts++;
    if (status)
        (void)snprintf(sender->lost, sizeof sender->lost, "%s", scast_error());
    else
        scast_send_queue_connected(&sender->queue, sender->rpc.limit);
    pthread_cond_broadcast(&sender->changed);
}

static scast_status read_responses(scast_sender *sender) {
    msgpack_unpacked response = {0};
    scast_status status = SCAST_OK;
    while (!status && !(status = scast_rpc_read(&sender->rpc, &response, &sender->progress)) &&
           response.zone)
        if (!scast_send_queue_answered(&sender->queue, &response))
            status = scast_fail(SCAST_DISCONNECTED, "the answer is not from a spritecast server");
    msgpack_unpacked_destroy(&response);
    return status;
}

static void drain_wakeups(const scast_sender *sender) {
    while (read(sender->wakeup[0], &(char){0}, 1) == 1)
        continue;
}

static scast_status exchange(scast_sender *sender) {
    scast_connection *connection = &sender->rpc.connection;
    struct iovec parts[SCAST_PARTS_A_WRITE];
    size_t count = scast_send_queue_next(&sender->queue, parts, SCAST_PARTS_A_WRITE), sent = 0;
    size_t skip = sender->queue.written;
    sender->polling = !count;
    pthread_mutex_unlock(&sender->lock);
    scast_status status =
        count ? scast_connection_write(connection, parts, count, skip, &sent) : SCAST_OK;
    if (!status && !sent && !scast_connection_wait(connection, count, SCAST_FOREVER))
        drain_wakeups(sender);
    pthread_mutex_lock(&sender->lock);
    sender->polling = false;
    scast_send_queue_wrote(&sender->queue, sent);
    if (sent)
        sender->progress = scast_now();
    if (!status)
        status = read_responses(sender);
    pthread_cond_broadcast(&sender->changed);
    return status;
}

static void serve(scast_sender *sender) {
    scast_status status = SCAST_OK;
    while (!status && !sender->stopping && !sender->stalled)
        status = exchange(sender);
    if (sender->stalled)
        scast_connection_timed_out(&sender->rpc.connection);
    (void)snprintf(sender->lost, sizeof sender->lost, "%s", scast_error());
    drain_wakeups(sender);
    sender->connected = sender->stalled = false;
    scast_send_queue_restart(&sender->queue);
    pthread_cond_broadcast(&sender->changed);
    if (sender->options.reconnect) {
        sender->last = sender->rpc.connection;
        sender->last_id = sender->rpc.id;
        sender->rpc.connection.fd = -1;
        (void)shutdown(sender->last.fd, SHUT_WR);
    }
    scast_rpc_close(&sender->rpc);
}

static void *run(void *context) {
    scast_sender *sender = context;
    pthread_mutex_lock(&sender->lock);
    dial(sender);
    while (!sender->stopping && (sender->connected || sender->options.reconnect)) {
        if (sender->connected)
            serve(sender);
        int64_t retry = scast_now() + RETRY_INTERVAL;
        while (!sender->stopping && !sender->hurried &&
               scast_condition_wait(&sender->changed, &sender->lock, retry))
            continue;
        sender->hurried = false;
        if (!sender->stopping && sender->options.reconnect)
            dial(sender);
    }
    pthread_mutex_unlock(&sender->lock);
    return NULL;
}

/* ---- The program's side. Those that wait hold the lock. ---- */

static void enter(scast_sender *sender) {
    sender->in_call = true;
    pthread_mutex_lock(&sender->lock);
}

static void leave(scast_sender *sender) {
    pthread_mutex_unlock(&sender->lock);
    sender->in_call = false;
}

static void wake_sender(scast_sender *sender) {
    sender->polling = false;
    if (write(sender->wakeup[1], "", 1) < 0)
        return; /* it is full, and so rings already */
}

static bool is_answered(const scast_send_queue *queue) {
    return !queue->awaited;
}

static bool is_written(const scast_send_queue *queue) {
    return !queue->unsent && !queue->waiting.entries.first;
}

static bool is_all_answered(const scast_send_queue *queue) {
    return !queue->flying.first && !queue->waiting.entries.first;
}

/* For as long as bytes keep moving. Giving up ends the connection. */
static void await(scast_sender *sender, bool (*done)(const scast_send_queue *queue)) {
    sender->progress = scast_now();
    while (sender->connected && !done(&sender->queue)) {
        int64_t deadline = sender->stalled ? SCAST_FOREVER : sender->progress + sender->timeout;
        if (!scast_condition_wait(&sender->changed, &sender->lock, deadline)) {
            sender->stalled = true;
            wake_sender(sender);
        }
    }
}

/* An attempt that is under way may have begun before the server came back, so it allows for two. */
static void await_connection(scast_sender *sender) {
    int64_t deadline = scast_now() + (sender->timeout < PATIENCE ? sender->timeout : PATIENCE);
    size_t enough = sender->attempts + 2;
    while (sender->options.reconnect && !sender->connected && sender->attempts < enough) {
        sender->hurried = true;
        pthread_cond_broadcast(&sender->changed);
        if (!scast_condition_wait(&sender->changed, &sender->lock, deadline))
            return;
    }
}

static scast_status queue(scast_sender *sender, scast_entry *entry, msgpack_unpacked *answer) {
    scast_send_queue *queue = &sender->queue;
    bool asks = entry->effect == SCAST_QUERIES;
    bool waits = answer && (asks || !sender->options.drop);
    bool excused = sender->options.reconnect && !asks;
    if (asks && waits)
        await_connection(sender);
    if (!sender->connected && !excused) {
        scast_entry_release(entry, &queue->spares);
        return scast_fail(SCAST_DISCONNECTED, "%s", sender->lost);
    }
    queue->awaited = waits && sender->connected ? entry : NULL;
    scast_send_queue_add(queue, entry, sender->options.drop || !sender->connected);
    if (sender->polling)
        wake_sender(sender);
    if (waits || !sender->options.drop)
        await(sender, waits ? is_answered : is_written);
    if (answer && queue->response.zone) {
        *answer = queue->response;
        msgpack_unpacked_init(&queue->response);
        return scast_rpc_unwrap(answer);
    }
    bool failed = (waits || !sender->connected) && !excused;
    return failed ? scast_fail(SCAST_DISCONNECTED, "%s", sender->lost) : SCAST_OK;
}

size_t scast_sender_limit(scast_sender *sender) {
    enter(sender);
    size_t limit = sender->queue.limit;
    leave(sender);
    return limit;
}

scast_status scast_sender_send(scast_sender *sender, const scast_message *message,
                               msgpack_unpacked *answer) {
    enter(sender);
    scast_entry *entry = scast_entry_copy(message, &sender->queue.spares);
    scast_status status = entry ? queue(sender, entry, answer) : scast_no_memory();
    leave(sender);
    return status;
}

scast_status scast_sender_report(scast_sender *sender) {
    enter(sender);
    scast_status status = scast_send_queue_report(&sender->queue);
    leave(sender);
    return status;
}

/* So the last state arrives even if the program ends without scast_close(). */
static void deliver_all(void) {
    pthread_mutex_lock(&open_lock);
    for (scast_sender *sender = first_open; sender; sender = sender->next_open) {
        if (sender->in_call)
            continue;
        pthread_mutex_lock(&sender->lock);
        await_connection(sender);
        await(sender, is_all_answered);
        pthread_mutex_unlock(&sender->lock);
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

static void set_open(scast_sender *sender, bool open) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_hooks);
    pthread_mutex_lock(&open_lock);
    scast_sender **place = &first_open;
    while (*place && *place != sender)
        place = &(*place)->next_open;
    *place = open ? sender : sender->next_open;
    pthread_mutex_unlock(&open_lock);
}

static void release(scast_sender *sender) {
    scast_rpc_close(&sender->rpc);
    scast_connection_close(&sender->last);
    scast_send_queue_finish(&sender->queue);
    for (int i = 0; i < 2; i++)
        if (sender->wakeup[i] >= 0)
            (void)close(sender->wakeup[i]);
    pthread_cond_destroy(&sender->changed);
    pthread_mutex_destroy(&sender->lock);
    free((void *)sender->options.address);
    free((void *)sender->options.token);
    free(sender);
}

static bool open_wakeup(scast_sender *sender) {
    bool open = pipe(sender->wakeup) == 0;
    for (int i = 0; open && i < 2; i++)
        open = fcntl(sender->wakeup[i], F_SETFD, FD_CLOEXEC) == 0 &&
               fcntl(sender->wakeup[i], F_SETFL, O_NONBLOCK) == 0;
    return open;
}

/* The program's signals are not for this thread. */
static bool start_thread(scast_sender *sender) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&sender->thread, NULL, run, sender) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool start(scast_sender *sender) {
    if (!sender->options.address || !sender->options.token || !open_wakeup(sender))
        return false;
    sender->rpc.connection.wakeup = sender->wakeup[0];
    return start_thread(sender);
}

/* With `drop` and `reconnect`, a server that is stopped does not hold up the job's start. */
static scast_status await_first_attempt(scast_sender *sender) {
    const scast_options *options = &sender->options;
    int64_t deadline = options->drop && options->reconnect ? scast_now() + PATIENCE : SCAST_FOREVER;
    enter(sender);
    while (!sender->attempts && scast_condition_wait(&sender->changed, &sender->lock, deadline))
        continue;
    scast_status status = sender->dialled;
    if (status == SCAST_DISCONNECTED && options->reconnect)
        status = SCAST_OK;
    if (status)
        scast_fail(status, "%s", sender->lost);
    leave(sender);
    return status;
}

scast_sender *scast_sender_create(const scast_options *options, int64_t timeout,
                                  scast_events *events) {
    scast_sender *sender = malloc(sizeof *sender);
    if (!sender) {
        scast_no_memory();
        return NULL;
    }
    *sender =
        (scast_sender){.options = *options,
                       .timeout = timeout,
                       .rpc = {.connection = {.fd = -1, .timeout = timeout}, .events = events},
                       .last = {.fd = -1},
                       .lost = "the server has not answered yet",
                       .wakeup = {-1, -1}};
    sender->options.address = strdup(options->address);
    sender->options.token = strdup(options->token);
    events->context = sender;
    pthread_mutex_init(&sender->lock, NULL);
    scast_condition_init(&sender->changed);
    scast_send_queue_init(&sender->queue, options->reconnect);
    if (!start(sender)) {
        release(sender);
        scast_fail(SCAST_SYSTEM, "out of memory, file descriptors or threads");
        return NULL;
    }
    set_open(sender, true);
    if (!await_first_attempt(sender))
        return sender;
    scast_sender_destroy(sender);
    return NULL;
}

void scast_sender_destroy(scast_sender *sender) {
    set_open(sender, false);
    pthread_mutex_lock(&sender->lock);
    sender->stopping = true;
    wake_sender(sender);
    pthread_cond_broadcast(&sender->changed);
    pthread_mutex_unlock(&sender->lock);
    pthread_join(sender->thread, NULL);
    release(sender);
}
