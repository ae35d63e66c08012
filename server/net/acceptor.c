#include "server/net/acceptor.h"

#include "base/linked_list.h"
#include "base/log.h"
#include "base/platform/peer_user.h"
#include "base/platform/socket.h"
#include "base/platform/thread.h"
#include "protocol/msgpack_writer.h"
#include "server/net/socket_handle.h"

enum { ACCEPTS_A_TURN = 64, RETRY_MILLISECONDS = 100, LINGER_MILLISECONDS = 2000 };

#define OWNER_ONLY "this server admits only the user who started it, and "
#define GIVE_TOKEN "give the server and its clients a token in SPRITECAST_TOKEN"

static const char *const REFUSALS[] = {
    [PEER_OTHER_USER] = OWNER_ONLY "the client is another user's. To share it, " GIVE_TOKEN,
    [PEER_CLOSED] = OWNER_ONLY "the client closed before it was identified, so its calls are lost. "
                               "Wait for the reply to a sync before closing, or " GIVE_TOKEN,
    [PEER_NOT_LISTED] = OWNER_ONLY "the client's socket is not on this system, as when a port is "
                                   "forwarded. To let it in, " GIVE_TOKEN,
    [PEER_UNMAPPED] = OWNER_ONLY "the client's user has no id in the server's user namespace. To "
                                 "let it in, " GIVE_TOKEN,
    [PEER_NO_TABLE] = OWNER_ONLY "this system does not tell whose a TCP socket is. Use --listen "
                                 "unix:PATH, or " GIVE_TOKEN,
};

typedef struct QueuedSocket {
    ListNode link;
    Accepted accepted;
} QueuedSocket;

struct Acceptor {
    AcceptorOptions options;
    Thread thread;
    uv_loop_t loop;
    uv_poll_t polls[2];
    size_t poll_count;
    uv_async_t changed;
    uv_timer_t retry, linger;
    TcpTable *table; // if only the owner is let in
    intptr_t refused[ACCEPTOR_MOST_REFUSED];
    size_t refused_count;

    Lock lock; // for the rest
    ListNode queue;
    size_t waiting, room;
    Error trouble; // the last that has not been logged
    size_t troubles;
    bool stopping;
};

static void report(Acceptor *acceptor, const Error *trouble) {
    lock_acquire(&acceptor->lock);
    acceptor->trouble = *trouble;
    acceptor->troubles++;
    lock_release(&acceptor->lock);
    acceptor->options.wake(acceptor->options.context);
}

static void close_refused(uv_timer_t *timer) {
    Acceptor *acceptor = timer->loop->data;
    for (size_t i = 0; i < MIN(acceptor->refused_count, ACCEPTOR_MOST_REFUSED); i++)
        socket_close(acceptor->refused[i]);
    acceptor->refused_count = 0;
}

// Nothing is read from it. The last few stay open for a while, since closing with unread bytes
// resets a connection, which could destroy the error.
static void refuse(Acceptor *acceptor, intptr_t socket, const Error *error) {
    MsgpackWriter writer = {.over_budget = true};
    write_notification_head(&writer, "error");
    write_error(&writer, error, NULL);
    if (!writer.failed) // a new socket has room for it
        socket_send(socket, (const char *)writer.bytes.items, writer.bytes.count);
    writer_finish(&writer);
    socket_end_sending(socket);
    intptr_t *place = &acceptor->refused[acceptor->refused_count % ACCEPTOR_MOST_REFUSED];
    if (acceptor->refused_count++ >= ACCEPTOR_MOST_REFUSED)
        socket_close(*place);
    *place = socket;
    uv_timer_start(&acceptor->linger, close_refused, LINGER_MILLISECONDS, 0);
    report(acceptor, error);
}

static void admit(Acceptor *acceptor, Accepted accepted) {
    PeerUser user = accepted.tcp && acceptor->table ? peer_user(acceptor->table, accepted.socket)
                                                    : PEER_SAME_USER;
    QueuedSocket *waiting = user == PEER_SAME_USER ? mem_zalloc_over_budget(sizeof *waiting) : NULL;
    if (!waiting) {
        Error error = {0};
        if (user == PEER_SAME_USER)
            error_set_no_memory(&error);
        else
            error_set(&error, ERROR_UNAUTHORIZED, "%s", REFUSALS[user]);
        refuse(acceptor, accepted.socket, &error);
        return;
    }
    waiting->accepted = accepted;
    lock_acquire(&acceptor->lock);
    list_append(&acceptor->queue, &waiting->link);
    acceptor->waiting++;
    lock_release(&acceptor->lock);
}

static bool has_room(Acceptor *acceptor) {
    lock_acquire(&acceptor->lock);
    bool room = acceptor->waiting < acceptor->room;
    lock_release(&acceptor->lock);
    return room;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void resume(uv_timer_t *retry) {
    Acceptor *acceptor = retry->loop->data;
    for (size_t i = 0; i < acceptor->poll_count; i++)
        uv_poll_start(&acceptor->polls[i], UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    Acceptor *acceptor = poll->loop->data;
    const intptr_t *listener = poll->data;
    (void)events;
    for (int i = 0; !status && i < ACCEPTS_A_TURN; i++) {
        if (!has_room(acceptor)) {
            uv_poll_stop(poll); // until acceptor_take() makes some
            break;
        }
        Accepted accepted = {.tcp = listener == &acceptor->options.tcp};
        status = socket_accept(*listener, &accepted.socket);
        if (!status)
            admit(acceptor, accepted);
    }
    acceptor->options.wake(acceptor->options.context);
    if (status && status != UV_EAGAIN && status != UV_ECONNABORTED) {
        Error error = {0};
        error_set(&error, ERROR_LIMIT_EXCEEDED, "%s", uv_strerror(status));
        report(acceptor, &error);
        uv_poll_stop(poll);
        uv_timer_start(&acceptor->retry, resume, RETRY_MILLISECONDS, 0);
    }
}

static void on_changed(uv_async_t *changed) {
    Acceptor *acceptor = changed->loop->data;
    lock_acquire(&acceptor->lock);
    if (acceptor->stopping)
        uv_stop(&acceptor->loop);
    lock_release(&acceptor->lock);
    resume(&acceptor->retry);
}

static void run(void *context) {
    thread_favour_latency();
    uv_run(&((Acceptor *)context)->loop, UV_RUN_DEFAULT);
}

static int watch(Acceptor *acceptor, intptr_t *listener) {
    if (*listener < 0)
        return 0;
    uv_poll_t *poll = &acceptor->polls[acceptor->poll_count++];
    poll->data = listener;
    return uv_poll_init_socket(&acceptor->loop, poll, (uv_os_sock_t)*listener);
}

static int start(Acceptor *acceptor) {
    AcceptorOptions *options = &acceptor->options;
    if (options->owner_only && options->tcp >= 0 &&
        !(acceptor->table = peer_table_create(options->tcp)))
        return UV_ENOMEM;
    int status = uv_async_init(&acceptor->loop, &acceptor->changed, on_changed);
    status = status ? status : watch(acceptor, &options->tcp);
    status = status ? status : watch(acceptor, &options->local);
    if (status)
        return status;
    resume(&acceptor->retry);
    return thread_start(&acceptor->thread, run, acceptor) ? 0 : UV_EAGAIN;
}

static void finish(Acceptor *acceptor) {
    close_refused(&acceptor->linger);
    event_loop_finish(&acceptor->loop);
    if (acceptor->table)
        tcp_table_destroy(acceptor->table);
    lock_finish(&acceptor->lock);
}

Acceptor *acceptor_create(const AcceptorOptions *options, Error *error) {
    Acceptor *acceptor = mem_zalloc(sizeof *acceptor);
    int status = acceptor ? uv_loop_init(&acceptor->loop) : UV_ENOMEM;
    if (!status) {
        acceptor->loop.data = acceptor;
        acceptor->options = *options;
        acceptor->room = options->room;
        lock_init(&acceptor->lock);
        list_init(&acceptor->queue);
        uv_timer_init(&acceptor->loop, &acceptor->retry);
        uv_timer_init(&acceptor->loop, &acceptor->linger);
        if (!(status = start(acceptor)))
            return acceptor;
        finish(acceptor);
    }
    error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the thread that accepts connections: %s",
              uv_strerror(status));
    mem_release(acceptor);
    return NULL;
}

void acceptor_destroy(Acceptor *acceptor) {
    lock_acquire(&acceptor->lock);
    acceptor->stopping = true;
    lock_release(&acceptor->lock);
    uv_async_send(&acceptor->changed);
    thread_join(&acceptor->thread);
    for (Accepted accepted; acceptor_take(acceptor, 0, &accepted);)
        socket_close(accepted.socket);
    finish(acceptor);
    mem_release(acceptor);
}

bool acceptor_take(Acceptor *acceptor, size_t room, Accepted *accepted) {
    QueuedSocket *oldest = NULL;
    Error trouble;
    lock_acquire(&acceptor->lock);
    bool was_full = acceptor->waiting >= acceptor->room;
    if (acceptor->waiting) {
        oldest = CONTAINER(acceptor->queue.next, QueuedSocket, link);
        list_remove(&oldest->link);
        acceptor->waiting--;
    }
    acceptor->room = room;
    size_t troubles = acceptor->troubles;
    if (troubles)
        trouble = acceptor->trouble;
    acceptor->troubles = 0;
    lock_release(&acceptor->lock);
    if (was_full)
        uv_async_send(&acceptor->changed);
    if (troubles == 1)
        log_limited("a connection was not accepted: %s", trouble.message);
    else if (troubles)
        log_limited("%zu connections were not accepted. The last: %s", troubles, trouble.message);
    if (!oldest)
        return false;
    *accepted = oldest->accepted;
    mem_release(oldest);
    return true;
}

size_t acceptor_waiting(Acceptor *acceptor) {
    lock_acquire(&acceptor->lock);
    size_t waiting = acceptor->waiting;
    lock_release(&acceptor->lock);
    return waiting;
}
