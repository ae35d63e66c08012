#include "server/net/net.h"

#include "base/platform/process.h"
#include "server/net/connection_state.h"
#include "server/net/listener.h"
#include "server/net/worker_pool.h"

#include <math.h>

enum { STANDARD_INPUT = 0, TRIM_SECONDS = 10 };

struct Net {
    uv_loop_t loop;
    Listeners listeners;
    Acceptor *acceptor; // while it listens
    ConnectionSet connections;
    WorkerPool workers;
    NetHandlers handlers;
    uv_prepare_t before_wait;
    uv_timer_t alarm, housekeeping;
    uv_async_t wake;
    uv_signal_t signals[3];
    SocketHandle input;
    uint64_t received_at_trim, seconds_kept;
    bool stopping, trimmed;
};

static void on_wake(uv_async_t *handle) {
    workers_collect(&((Net *)handle->loop->data)->workers);
}

// It only ends a wait.
static void on_alarm(uv_timer_t *handle) {
    (void)handle;
}

static void before_wait(uv_prepare_t *handle) {
    Net *net = handle->loop->data;
    ConnectionSet *set = &net->connections;
    set->turn++;
    ListNode last = {0}; // those that use up this turn queue behind it
    list_append(&set->ready, &last);
    while (set->ready.next != &last)
        connection_receive(CONTAINER(set->ready.next, Connection, ready));
    list_remove(&last);
    bool arrivals = net->acceptor && admission_poll(set, net->acceptor);
    double wait = net->handlers.poll(net->handlers.context);
    while (!list_empty(&set->writing))
        connection_flush(CONTAINER(set->writing.next, Connection, writing));
    watchdog_watch_held(set);
    if (net->stopping && !set->sockets && !net->workers.jobs)
        uv_stop(&net->loop);
    if (!list_empty(&set->ready) || arrivals)
        wait = 0;
    uv_update_time(&net->loop);
    if (wait < 1)
        uv_timer_start(&net->alarm, on_alarm, (uint64_t)ceil(MAX(wait, 0) * 1000), 0);
}

static void run_housekeeping(uv_timer_t *handle) {
    Net *net = handle->loop->data;
    watchdog_check_all(&net->connections);
    bool quiet = net->connections.received == net->received_at_trim;
    if (quiet && !net->trimmed)
        mem_trim();
    else if (++net->seconds_kept % TRIM_SECONDS == 0)
        mem_trim_after_peak();
    net->trimmed = quiet;
    net->received_at_trim = net->connections.received;
}

static void on_signal(uv_signal_t *handle, int number) {
    Net *net = handle->loop->data;
    net->handlers.stop(net->handlers.context, number == SIGINT    ? "SIGINT"
                                              : number == SIGTERM ? "SIGTERM"
                                                                  : "SIGHUP");
}

static void on_input_room(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    static char waste[256];
    (void)handle, (void)suggested;
    *buffer = uv_buf_init(waste, sizeof waste);
}

static void on_input(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    Net *net = stream->loop->data;
    (void)buffer;
    if (size < 0) {
        uv_read_stop(stream);
        net->handlers.stop(net->handlers.context, "the program that started it has ended");
    }
}

void net_watch_stdin(Net *net) {
    if (uv_guess_handle(STANDARD_INPUT) == UV_NAMED_PIPE &&
        !uv_pipe_init(&net->loop, &net->input.local, 0) &&
        !uv_pipe_open(&net->input.local, STANDARD_INPUT))
        uv_read_start(&net->input.stream, on_input_room, on_input);
}

static bool start_listening(Net *net, const NetOptions *options, Error *error) {
    Listeners *listeners = &net->listeners;
    size_t room = (admission_free_sockets() + 1) / 2; // the rest of start-up needs some
    if (*options->host &&
        !listen_on_tcp(listeners, options->host, options->port, options->beyond_loopback, error))
        return false;
    if (options->path && !listen_on_path(listeners, options->path, error))
        return false;
    AcceptorOptions accepting = {.tcp = *options->host ? socket_number(&listeners->tcp) : -1,
                                 .local = options->path ? socket_number(&listeners->local) : -1,
                                 .owner_only = !options->beyond_loopback,
                                 .room = room,
                                 .wake = net_wake,
                                 .context = net};
    net->acceptor = acceptor_create(&accepting, error);
    return net->acceptor;
}

static void stop_listening(Net *net) {
    if (net->acceptor)
        acceptor_destroy(net->acceptor);
    net->acceptor = NULL;
    listeners_close(&net->listeners);
}

Net *net_create(const NetOptions *options, const NetHandlers *handlers, Error *error) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    Net *net = mem_zalloc(sizeof *net);
    int status = net ? uv_loop_init(&net->loop) : UV_ENOMEM;
    if (status) {
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the event loop: %s",
                  uv_strerror(status));
        mem_release(net);
        return NULL;
    }
    net->loop.data = net;
    net->handlers = *handlers;
    workers_init(&net->workers, net_wake, net);
    listeners_init(&net->listeners, &net->loop);
    uv_prepare_init(&net->loop, &net->before_wait);
    uv_timer_init(&net->loop, &net->alarm);
    uv_timer_init(&net->loop, &net->housekeeping);
    uv_async_init(&net->loop, &net->wake, on_wake);
    connection_set_init(&net->connections, &net->wake, &handlers->connection, options->max_message);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(&net->loop, &net->signals[i]);
        if (SIGNALS[i] != SIGHUP || !process_ignores_hangup())
            uv_signal_start_oneshot(&net->signals[i], on_signal, SIGNALS[i]);
    }
    if (start_listening(net, options, error))
        return net;
    net_destroy(net);
    return NULL;
}

const char *net_address(const Net *net) {
    return net->listeners.address;
}

void net_run(Net *net) {
    // Start-up has opened its files by now.
    net->connections.max_sockets = admission_free_sockets() + acceptor_waiting(net->acceptor);
    uv_prepare_start(&net->before_wait, before_wait);
    uv_timer_start(&net->housekeeping, run_housekeeping, 1000, 1000);
    uv_run(&net->loop, UV_RUN_DEFAULT);
}

void net_stop(Net *net) {
    net->stopping = true;
    stop_listening(net);
    LIST_EACH(link, &net->connections.all)
        connection_drop(CONTAINER(link, Connection, link));
}

void net_destroy(Net *net) {
    workers_finish(&net->workers);
    stop_listening(net);
    event_loop_finish(&net->loop);
    mem_release(net);
}

void net_wake(void *net) {
    uv_async_send(&((Net *)net)->wake);
}

bool net_drop_connection(Net *net, uint64_t id) {
    LIST_EACH(link, &net->connections.all) {
        Connection *connection = CONTAINER(link, Connection, link);
        if (connection->id == id) {
            connection_drop(connection);
            return true;
        }
    }
    return false;
}

uint64_t net_bytes_received(const Net *net) {
    return net->connections.received;
}

bool net_work(Net *net, Job *job) {
    return workers_add(&net->workers, job);
}
