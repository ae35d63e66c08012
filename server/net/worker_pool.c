#include "server/net/worker_pool.h"

typedef struct Ticket {
    ListNode link;
    Job *job;
} Ticket;

static Ticket *take_first(ListNode *list) {
    if (list_empty(list))
        return NULL;
    Ticket *ticket = CONTAINER(list->next, Ticket, link);
    list_remove(&ticket->link);
    return ticket;
}

static void work(void *context) {
    Workers *workers = context;
    lock_acquire(&workers->lock);
    while (!workers->stopping) {
        Ticket *ticket = take_first(&workers->waiting);
        if (!ticket) {
            condition_wait(&workers->more, &workers->lock);
            continue;
        }
        lock_release(&workers->lock);
        ticket->job->run(ticket->job);
        lock_acquire(&workers->lock);
        list_append(&workers->finished, &ticket->link);
        net_wake(workers->net);
    }
    lock_release(&workers->lock);
}

void workers_init(Workers *workers, Net *net) {
    *workers = (Workers){.net = net};
    lock_init(&workers->lock);
    condition_init(&workers->more);
    list_init(&workers->waiting);
    list_init(&workers->finished);
}

void workers_finish(Workers *workers) {
    lock_acquire(&workers->lock);
    workers->stopping = true;
    condition_wake_all(&workers->more);
    lock_release(&workers->lock);
    for (size_t i = 0; i < workers->thread_count; i++)
        thread_join(&workers->threads[i]);
    condition_finish(&workers->more);
    lock_finish(&workers->lock);
}

bool workers_add(Workers *workers, Job *job) {
    size_t count = workers->thread_count;
    if (workers->jobs >= count && count < MOST_WORKERS)
        workers->thread_count += thread_start(&workers->threads[count], work, workers);
    Ticket *ticket = workers->thread_count ? mem_zalloc_vital(sizeof *ticket) : NULL;
    if (!ticket)
        return false;
    ticket->job = job;
    workers->jobs++;
    lock_acquire(&workers->lock);
    list_append(&workers->waiting, &ticket->link);
    lock_release(&workers->lock);
    condition_wake_one(&workers->more);
    return true;
}

void workers_collect(Workers *workers) {
    while (workers->jobs) {
        lock_acquire(&workers->lock);
        Ticket *ticket = take_first(&workers->finished);
        lock_release(&workers->lock);
        if (!ticket)
            return;
        Job *job = ticket->job;
        mem_release(ticket);
        workers->jobs--;
        job->done(job);
    }
}
