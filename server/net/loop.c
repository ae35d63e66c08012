#include "server/net/loop.h"

#include "base/log.h"
#include "base/platform/process.h"

#include <math.h>
#include <stdlib.h>

enum { STANDARD_INPUT = 0, SPARE_DESCRIPTORS = 8, TRIM_SECONDS = 10 };

void format_address(const struct sockaddr_storage *address, char text[80]) {
    char host[64] = "?";
    bool six = address->ss_family == AF_INET6;
    struct sockaddr_in four; // an IPv6 address has its port in the same place
    memcpy(&four, address, sizeof four);
    if (six)
        uv_ip6_name((const struct sockaddr_in6 *)address, host, sizeof host);
    else if (address->ss_family == AF_INET)
        uv_ip4_name(&four, host, sizeof host);
    snprintf(text, 80, six ? "[%s]:%d" : "%s:%d", host, ntohs(four.sin_port));
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status < 0)
        log_limited("cannot accept a connection: %s", uv_strerror(status));
    else
        connection_accept(listener->loop->data);
}

static bool listen_on(Net *net, Error *error) {
    const NetOptions *options = &net->options;
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(options->host, options->port, &hints, &found);
    Shown host = text_show(text_of(options->host));
    if (status || !found)
        return INVALID(error, "cannot listen on %s: %s", host.text, gai_strerror(status));
    const struct addrinfo *chosen =
        found; // clients try 127.0.0.1 for localhost, so IPv4 goes first
    for (const struct addrinfo *other = found; other && chosen->ai_family != AF_INET;
         other = other->ai_next)
        chosen = other->ai_family == AF_INET ? other : chosen;
    bool allowed = options->beyond_loopback || is_loopback(chosen->ai_addr);
    status = allowed ? uv_tcp_bind(&net->listener, chosen->ai_addr, 0) : 0;
    freeaddrinfo(found);
    if (!allowed)
        return INVALID(
            error,
            "%s is beyond loopback, which needs a token: use --token-file or SPRITECAST_TOKEN",
            host.text);
    if (!status) // a busy port fails here, not at bind
        status = uv_listen((uv_stream_t *)&net->listener, 2 * LIMIT_CONNECTIONS, on_connection);
    struct sockaddr_storage bound = {0};
    if (!status)
        status =
            uv_tcp_getsockname(&net->listener, (struct sockaddr *)&bound, &(int){sizeof bound});
    format_address(&bound, net->address);
    return !status || INVALID(error, "cannot listen on %s:%s: %s", host.text, options->port,
                              uv_strerror(status));
}

// libuv drops new clients silently when descriptors run out, so connections stop short of that.
static size_t count_free_descriptors(void) {
    size_t count = process_free_descriptors((size_t)4 * LIMIT_CONNECTIONS);
    return count > SPARE_DESCRIPTORS ? count - SPARE_DESCRIPTORS : 1;
}

// These three only end a wait.
static void on_wake(uv_async_t *handle) {
    (void)handle;
}

static void on_alarm(uv_timer_t *handle) {
    (void)handle;
}

static void on_idle(uv_idle_t *handle) {
    (void)handle;
}

static void before_wait(uv_prepare_t *handle) {
    Net *net = handle->loop->data;
    net->turn++;
    Link last = {0}; // those that use up this turn queue behind it
    list_append(&net->ready, &last);
    while (net->ready.next != &last)
        connection_pump(CONTAINER(net->ready.next, Connection, ready));
    list_remove(&last);
    double wait = net->handlers.poll(net->handlers.context);
    while (!list_empty(&net->writing))
        connection_flush(CONTAINER(net->writing.next, Connection, writing));
    if (net->stopping && !net->sockets && !net->jobs)
        uv_stop(&net->loop);
    if (!list_empty(&net->ready) || wait <= 0)
        uv_idle_start(&net->no_wait, on_idle);
    else
        uv_idle_stop(&net->no_wait);
    uv_update_time(&net->loop);
    if (wait < 1)
        uv_timer_start(&net->alarm, on_alarm, (uint64_t)ceil(MAX(wait, 0) * 1000), 0);
}

static void keep_house(uv_timer_t *handle) {
    Net *net = handle->loop->data;
    LIST_EACH(link, &net->connections)
        connection_check(CONTAINER(link, Connection, link), seconds_now());
    if (net->accept_waiting && !net->stopping)
        connection_accept(net);
    bool quiet = net->received == net->received_at_trim;
    if (quiet && !net->trimmed)
        mem_trim();
    else if (++net->seconds_kept % TRIM_SECONDS == 0)
        mem_trim_if_receded();
    net->trimmed = quiet;
    net->received_at_trim = net->received;
}

static void on_signal(uv_signal_t *handle, int number) {
    Net *net = handle->loop->data;
    net->handlers.stop(net->handlers.context, number == SIGINT    ? "SIGINT"
                                              : number == SIGTERM ? "SIGTERM"
                                                                  : "SIGHUP");
}

static void on_input(uv_poll_t *handle, int status, int events) {
    Net *net = handle->loop->data;
    char bytes[256];
    (void)events;
    if (status < 0 ||
        uv_fs_read(NULL, &(uv_fs_t){0}, STANDARD_INPUT,
                   &(uv_buf_t){.base = bytes, .len = sizeof bytes}, 1, -1, NULL) == 0) {
        uv_poll_stop(handle);
        net->handlers.stop(net->handlers.context, "the program that started it has ended");
    }
}

void net_watch_stdin(Net *net) {
    if (!uv_poll_init(&net->loop, &net->input, STANDARD_INPUT))
        uv_poll_start(&net->input, UV_READABLE, on_input);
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
    net->options = *options;
    net->handlers = *handlers;
    list_init(&net->connections);
    list_init(&net->ready);
    list_init(&net->writing);
    uv_tcp_init(&net->loop, &net->listener);
    uv_idle_init(&net->loop, &net->no_wait);
    uv_prepare_init(&net->loop, &net->before_wait);
    uv_timer_init(&net->loop, &net->alarm);
    uv_timer_init(&net->loop, &net->housekeeping);
    uv_async_init(&net->loop, &net->wake, on_wake);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(&net->loop, &net->signals[i]);
        if (SIGNALS[i] != SIGHUP || !process_ignores_hangup())
            uv_signal_start_oneshot(&net->signals[i], on_signal, SIGNALS[i]);
    }
    if (listen_on(net, error))
        return net;
    net_destroy(net);
    return NULL;
}

const char *net_address(const Net *net) {
    return net->address;
}

void net_run(Net *net) {
    net->max_sockets = count_free_descriptors();
    uv_prepare_start(&net->before_wait, before_wait);
    uv_timer_start(&net->housekeeping, keep_house, 1000, 1000);
    uv_run(&net->loop, UV_RUN_DEFAULT);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void net_stop(Net *net) {
    net->stopping = true;
    close_handle((uv_handle_t *)&net->listener, NULL);
    LIST_EACH(link, &net->connections)
        connection_drop(CONTAINER(link, Connection, link));
}

void net_destroy(Net *net) {
    uv_walk(&net->loop, close_handle, NULL);
    uv_run(&net->loop, UV_RUN_DEFAULT);
    uv_loop_close(&net->loop);
    mem_release(net);
}

void net_wake(void *net) {
    uv_async_send(&((Net *)net)->wake);
}

uint64_t net_bytes_received(const Net *net) {
    return net->received;
}

static void run_job(uv_work_t *work) {
    Job *job = work->data;
    job->run(job);
}

static void end_job(uv_work_t *work, int status) {
    Job *job = work->data;
    (void)status;
    ((Net *)work->loop->data)->jobs--;
    mem_release(work);
    job->done(job);
}

bool net_work(Net *net, Job *job) {
    uv_work_t *work = mem_zalloc_vital(sizeof *work);
    if (!work)
        return false;
    work->data = job;
    net->jobs++;
    uv_queue_work(&net->loop, work, run_job, end_job);
    return true;
}
