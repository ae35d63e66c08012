#include "server/requests/request.h"

void request_step(Request *request, RequestStep step) {
    request->waiting = false;
    if (step)
        step(request);
    if (request->waiting)
        return;
    request->reply(request);
    message_finish(&request->message);
    writer_reset(&request->result);
    if (request->held) {
        request->held = false;
        connection_resume(request->connection);
    }
}

void request_wait(Request *request, RequestStep next) {
    request->waiting = request->held = true;
    request->next = next;
    connection_hold(request->connection);
}

void request_resume(void *request) {
    request_step(request, ((Request *)request)->next);
}

static void run_job(Job *job) {
    Request *request = CONTAINER(job, Request, job);
    request->work(request);
}

static void end_job(Job *job) {
    request_resume(CONTAINER(job, Request, job));
}

void request_work(Request *request, bool slow, RequestStep work, RequestStep next) {
    request->work = work;
    request->job = (Job){.run = run_job, .done = end_job};
    if (slow && net_work(request->seat->registry->net, &request->job)) {
        request_wait(request, next);
        return;
    }
    work(request);
    if (next)
        next(request);
}

void request_wait_until(Request *request, bool (*ready)(Request *request), RequestStep next) {
    if (!ready(request)) {
        request->ready = ready;
        list_append(request->waiters, &request->wait);
        request_wait(request, next);
    } else if (next) {
        next(request);
    }
}

void requests_poll(ListNode *waiters) {
    LIST_EACH(link, waiters) {
        Request *request = CONTAINER(link, Request, wait);
        if (request->ready(request)) {
            list_remove(link);
            request_resume(request);
        }
    }
}

void *request_task(Request *request, size_t size) {
    bool before = mem_allow_over_budget(true);
    request->task = arena_alloc(&request->message.arena, size);
    mem_allow_over_budget(before);
    if (!request->task)
        error_set_no_memory(request_error(request));
    return request->task;
}

void *request_keep(Request *request, const void *block) {
    void *kept = arena_hold(&request->message.arena, block);
    if (!kept)
        error_set_no_memory(request_error(request));
    return kept;
}

bool request_picture_size(Request *request, const Arg *size, int *width, int *height) {
    *width = arg_given(size) ? (int)size->number[0] : request->live->scene.width;
    *height = arg_given(size) ? (int)size->number[1] : request->live->scene.height;
    return *width * *height <= LIMIT_PIXELS ||
           FAIL(request_error(request), ERROR_LIMIT_EXCEEDED,
                "size: %d x %d pixels, but the limit is %d in all", *width, *height, LIMIT_PIXELS);
}

Scene *request_scene(Request *request, const Arg *step) {
    if (!arg_given(step))
        return &request->live->scene;
    Scene *past = past_scene_at(request->live, step->number[0], request_error(request));
    return past ? request_keep(request, past) : NULL;
}
