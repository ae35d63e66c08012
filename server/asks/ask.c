#include "server/asks/ask.h"

void ask_step(Ask *ask, AskStep step) {
    ask->waiting = false;
    if (step)
        step(ask);
    if (ask->waiting)
        return;
    ask->reply(ask);
    message_finish(&ask->message);
    writer_reset(&ask->result);
    if (ask->held) {
        ask->held = false;
        connection_resume(ask->connection);
    }
}

void ask_wait(Ask *ask, AskStep next) {
    ask->waiting = ask->held = true;
    ask->next = next;
    connection_hold(ask->connection);
}

void ask_resume(void *ask) {
    ask_step(ask, ((Ask *)ask)->next);
}

static void run_job(Job *job) {
    Ask *ask = CONTAINER(job, Ask, job);
    ask->work(ask);
}

static void end_job(Job *job) {
    ask_resume(CONTAINER(job, Ask, job));
}

void ask_work(Ask *ask, bool slow, AskStep work, AskStep next) {
    ask->work = work;
    ask->job = (Job){.run = run_job, .done = end_job};
    if (slow && net_work(ask->net, &ask->job)) {
        ask_wait(ask, next);
        return;
    }
    work(ask);
    if (next)
        next(ask);
}

void ask_wait_until(Ask *ask, Link *waiters, bool (*ready)(Ask *ask), AskStep next) {
    if (!ready(ask)) {
        ask->ready = ready;
        list_append(waiters, &ask->wait);
        ask_wait(ask, next);
    } else if (next) {
        next(ask);
    }
}

void asks_poll(Link *waiters) {
    LIST_EACH(link, waiters) {
        Ask *ask = CONTAINER(link, Ask, wait);
        if (ask->ready(ask)) {
            list_remove(link);
            ask_resume(ask);
        }
    }
}

void *ask_task(Ask *ask, size_t size) {
    bool before = mem_overdraft(true);
    ask->task = arena_alloc(&ask->message.arena, size);
    mem_overdraft(before);
    if (!ask->task)
        error_set_no_memory(ask_error(ask));
    return ask->task;
}

void *ask_keep(Ask *ask, const void *block) {
    void *kept = arena_hold(&ask->message.arena, block);
    if (!kept)
        error_set_no_memory(ask_error(ask));
    return kept;
}

bool ask_picture_size(Ask *ask, const Scene *scene, const Arg *size, int *width, int *height) {
    *width = arg_given(size) ? (int)size->number[0] : scene->width;
    *height = arg_given(size) ? (int)size->number[1] : scene->height;
    return *width * *height <= LIMIT_PIXELS ||
           FAIL(ask_error(ask), ERROR_LIMIT_EXCEEDED,
                "size: %d x %d pixels, but the limit is %d in all", *width, *height, LIMIT_PIXELS);
}
