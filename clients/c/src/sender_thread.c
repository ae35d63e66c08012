#include "sender_thread.h"

#include "clients/c/journal/journal.h"
#include "clients/c/journal/platform.h"
#include "msgpack_values.h"
#include "protocol/methods.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define RETRY_INTERVAL (SCAST_SECOND / 4)
#define STALE_INTERVAL (SCAST_SECOND / 10)
#define PATIENCE SCAST_SECOND /* of a question, for a server that is away */

struct scast_sender {
    scast_options options; /* with its own copies of the texts */
    int64_t timeout;
    scast_rpc rpc;         /* the thread's */
    scast_connection last; /* the thread's: the connection before, until the server ends it */
    int64_t last_id;       /* the thread's: what the server calls that one */
    Journal *journal;
    _Atomic size_t limit; /* the last server's, on a message */
    unsigned forks;       /* as counted when it was made */
    pthread_t thread;
    int wakeup[2];
    scast_sender *next_open;
    _Atomic bool in_call; /* so an exit() from a signal's handler does not wait for itself */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    JournalOutcome outcome;    /* of the call that waits, once it has a ticket */
    msgpack_unpacked response; /* to that */
    size_t attempts;
    scast_status dialled; /* by the last of those */
    int64_t progress;     /* when bytes last moved */
    bool connected, stopping;
    bool hurried; /* a question waits for a connection */
    bool stalled; /* the program has given up on this connection */
    char lost[SCAST_ERROR_SIZE];
};

static scast_sender *first_open; /* under lock_for_exit() */

/* ---- The thread. It holds the lock, except while it waits or writes. ---- */

static bool observe(void *context, const msgpack_object *event) {
    return journal_on_event(((scast_sender *)context)->journal, event, scast_now());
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
    pthread_mutex_unlock(&sender->lock);
    scast_status status =
        scast_rpc_open(&sender->rpc, sender->options.address, sender->options.token);
    if (!status)
        status = retire_last(sender);
    pthread_mutex_lock(&sender->lock);
    sender->connected = !status;
    sender->dialled = status;
    sender->attempts++;
    if (status) {
        (void)snprintf(sender->lost, sizeof sender->lost, "%s", scast_error());
    } else {
        sender->limit = sender->rpc.limit;
        journal_connect(sender->journal, &sender->rpc.hello.data, scast_now());
    }
    pthread_cond_broadcast(&sender->changed);
}

static scast_status read_responses(scast_sender *sender, int64_t *progress) {
    msgpack_unpacked response = {0};
    JournalOutcome outcome;
    scast_status status = SCAST_OK;
    while (!status && !(status = scast_rpc_read(&sender->rpc, &response, progress)) &&
           response.zone) {
        if (!journal_on_response(sender->journal, &response.data, &outcome, scast_now()))
            status = scast_fail(SCAST_DISCONNECTED, "the answer is not from a spritecast server");
        if (!outcome.ticket)
            continue;
        pthread_mutex_lock(&sender->lock);
        sender->outcome = outcome;
        sender->response = response;
        pthread_mutex_unlock(&sender->lock);
        msgpack_unpacked_init(&response);
    }
    msgpack_unpacked_destroy(&response);
    return status;
}

static void drain_wakeups(const scast_sender *sender) {
    while (read(sender->wakeup[0], &(char){0}, 1) == 1)
        continue;
}

/* `unsent` is what is left of the journal's last bytes. */
static scast_status exchange(scast_sender *sender, Text *unsent) {
    scast_connection *connection = &sender->rpc.connection;
    pthread_mutex_unlock(&sender->lock);
    int64_t now = scast_now(), progress = 0;
    size_t sent = 0;
    if (!unsent->size)
        journal_next(sender->journal, unsent, now);
    struct iovec part = {(void *)unsent->data, unsent->size};
    scast_status status =
        unsent->size ? scast_connection_write(connection, &part, 1, 0, &sent) : SCAST_OK;
    if (sent) {
        *unsent = (Text){unsent->data + sent, unsent->size - sent};
    } else if (!status) {
        int64_t deadline = journal_is_stale(sender->journal) ? now + STALE_INTERVAL : SCAST_FOREVER;
        if (!scast_connection_wait(connection, unsent->size, deadline))
            drain_wakeups(sender);
    }
    if (!status)
        status = read_responses(sender, &progress);
    pthread_mutex_lock(&sender->lock);
    if (sent || progress)
        sender->progress = scast_now();
    pthread_cond_broadcast(&sender->changed);
    return status;
}

static void serve(scast_sender *sender) {
    scast_status status = SCAST_OK;
    for (Text unsent = {0}; !status && !sender->stopping && !sender->stalled;)
        status = exchange(sender, &unsent);
    if (sender->stalled)
        scast_connection_timed_out(&sender->rpc.connection);
    (void)snprintf(sender->lost, sizeof sender->lost, "%s", scast_error());
    drain_wakeups(sender);
    sender->connected = sender->stalled = false;
    journal_disconnect(sender->journal, scast_now());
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

static void wake_sender(const scast_sender *sender) {
    if (write(sender->wakeup[1], "", 1) < 0)
        return; /* it is full, and so rings already */
}

static bool is_answered(const scast_sender *sender) {
    return sender->outcome.ticket;
}

static bool has_room(const scast_sender *sender) {
    return !journal_is_backed_up(sender->journal);
}

static bool is_all_answered(const scast_sender *sender) {
    return journal_is_idle(sender->journal);
}

/* For as long as bytes keep moving. Giving up ends the connection. */
static void await(scast_sender *sender, bool (*done)(const scast_sender *sender)) {
    sender->progress = scast_now();
    for (size_t attempts = sender->attempts;
         sender->connected && sender->attempts == attempts && !done(sender);) {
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

bool scast_is_question(const char *method, bool has_args) {
    MethodId id = 0;
    while (id < METHOD_COUNT && (!method || strcmp(METHODS[id].name, method) != 0))
        id++;
    if (id == METHOD_CAMERA || id == METHOD_CLOCK)
        return !has_args;
    return !method_changes_scene(id) && id != METHOD_SUBSCRIBE;
}

static unsigned add(const scast_sender *sender, const scast_message *message, JournalWait wait) {
    _Static_assert(sizeof(struct iovec) == sizeof(Text) &&
                       offsetof(struct iovec, iov_len) == offsetof(Text, size),
                   "the journal reads parts as Texts");
    unsigned flags = journal_add(sender->journal, msgpack_vrefbuffer_vec(&message->parts),
                                 msgpack_vrefbuffer_veclen(&message->parts), wait,
                                 wait != JOURNAL_NO_WAIT, scast_now());
    if (flags & JOURNAL_WAKE)
        wake_sender(sender);
    return flags;
}

static scast_status refusal(const JournalNotice *notice, bool with_method) {
    with_method &= *notice->method != '\0';
    return scast_and_more(scast_fail(SCAST_REFUSED, "%s: %s%s%s", notice->code,
                                     with_method ? notice->method : "", with_method ? ": " : "",
                                     notice->message),
                          notice->count - 1);
}

/* The refusal of a change is the program's only if the journal says so. */
static scast_status take_answer(scast_sender *sender, bool asks, msgpack_unpacked *answer) {
    *answer = sender->response;
    msgpack_unpacked_init(&sender->response);
    sender->outcome.ticket = 0;
    if (asks)
        return scast_rpc_unwrap(answer);
    answer->data = *item_at(&answer->data, 3);
    return sender->outcome.refusal.count ? refusal(&sender->outcome.refusal, false) : SCAST_OK;
}

static scast_status send_and_wait(scast_sender *sender, const scast_message *message, bool asks,
                                  msgpack_unpacked *answer) {
    bool waits = answer && (asks || !sender->options.drop);
    bool excused = sender->options.reconnect && !asks;
    if (asks && waits)
        await_connection(sender);
    if (!sender->connected && !excused)
        return scast_fail(SCAST_DISCONNECTED, "%s", sender->lost);
    unsigned flags = add(sender, message,
                         !waits ? JOURNAL_NO_WAIT
                         : asks ? JOURNAL_QUESTION
                                : JOURNAL_CHANGE);
    if (flags & JOURNAL_NO_MEMORY)
        return scast_no_memory();
    waits &= (flags & JOURNAL_QUEUED) != 0;
    if (waits || flags & JOURNAL_BACKED_UP)
        await(sender, waits ? is_answered : has_room);
    if (waits && is_answered(sender))
        return take_answer(sender, asks, answer);
    bool failed = (waits || !sender->connected) && !excused;
    return failed ? scast_fail(SCAST_DISCONNECTED, "%s", sender->lost) : SCAST_OK;
}

size_t scast_sender_limit(scast_sender *sender) {
    return sender->limit;
}

scast_status scast_sender_send(scast_sender *sender, const scast_message *message, bool asks,
                               msgpack_unpacked *answer) {
    enter(sender);
    scast_status status = send_and_wait(sender, message, asks, answer);
    leave(sender);
    return status;
}

scast_status scast_sender_report(scast_sender *sender) {
    JournalNotice notice;
    journal_take_notice(sender->journal, JOURNAL_REFUSALS, &notice);
    if (notice.count)
        return refusal(&notice, true);
    journal_take_notice(sender->journal, JOURNAL_LOSSES, &notice);
    return notice.count
               ? scast_fail(SCAST_SYSTEM, "%llu calls about other clients' objects were lost: %s",
                            (unsigned long long)notice.count, notice.message)
               : SCAST_OK;
}

scast_status scast_sender_report_stale(scast_sender *sender) {
    JournalNotice notice;
    journal_take_notice(sender->journal, JOURNAL_STALE, &notice);
    return journal_is_stale(sender->journal)
               ? scast_fail(SCAST_SYSTEM, "the viewer's picture is stale: %s", notice.message)
               : SCAST_OK;
}

/* So the last state arrives even if the program ends without scast_close(). */
static void deliver_all(void) {
    lock_acquire(lock_for_exit());
    for (scast_sender *sender = first_open; sender; sender = sender->next_open) {
        if (sender->in_call || sender->forks != forks_so_far()) /* a parent's has no thread here */
            continue;
        pthread_mutex_lock(&sender->lock);
        await_connection(sender);
        await(sender, is_all_answered);
        pthread_mutex_unlock(&sender->lock);
    }
    lock_release(lock_for_exit());
}

static void register_hook(void) {
    (void)atexit(deliver_all);
}

static void set_open(scast_sender *sender, bool open) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_hook);
    lock_acquire(lock_for_exit());
    scast_sender **place = &first_open;
    while (*place && *place != sender)
        place = &(*place)->next_open;
    *place = open ? sender : sender->next_open;
    lock_release(lock_for_exit());
}

static void release(scast_sender *sender) {
    scast_rpc_close(&sender->rpc);
    scast_connection_close(&sender->last);
    journal_destroy(sender->journal);
    msgpack_unpacked_destroy(&sender->response);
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
    if (!sender->journal || !sender->options.address || !sender->options.token ||
        !open_wakeup(sender))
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
                       .journal = journal_create(options->drop),
                       .limit = LIMIT_MESSAGE,
                       .forks = forks_so_far(),
                       .last = {.fd = -1},
                       .lost = "the server has not answered yet",
                       .wakeup = {-1, -1}};
    sender->options.address = strdup(options->address);
    sender->options.token = strdup(options->token);
    events->observe = observe;
    events->context = sender;
    pthread_mutex_init(&sender->lock, NULL);
    scast_condition_init(&sender->changed);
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
