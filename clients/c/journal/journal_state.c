#include "clients/c/journal/journal_state.h"

#include <stdio.h>

// The mirror's time moves in steps, since the server is told of each.
#define TICK_SECONDS 1e-3
#define TRIM_SECONDS 1.0

void journal_enter(Journal *journal) {
    lock_acquire(&journal->lock);
    float_traps_suspend(&journal->callers);
}

void journal_enter_at(Journal *journal, int64_t now) {
    journal_enter(journal);
    journal->now = MAX(journal->now, (double)now * 1e-9);
    Scene *scene = &journal->mirror.scene;
    if (scene->wall == 0) // the scene begins with the first call
        scene->settings.clock.wall = journal->now;
    if (journal->now < scene->wall + TICK_SECONDS)
        return;
    scene_tick(scene, journal->now);
    if (journal->now >= journal->trim_at) {
        journal->trim_at = journal->now + TRIM_SECONDS;
        mem_trim();
    }
}

void journal_leave(Journal *journal) {
    (void)fesetenv(&journal->callers);
    lock_release(&journal->lock);
}

void notice_add(JournalNotice *notice, MethodId method, const Error *error) {
    if (notice->count++)
        return;
    (void)snprintf(notice->code, sizeof notice->code, "%s", ERROR_NAMES[error->code]);
    (void)snprintf(notice->method, sizeof notice->method, "%s",
                   method < METHOD_COUNT ? METHODS[method].name : "");
    (void)snprintf(notice->message, sizeof notice->message, "%s", error->message);
}

void note_losses(Journal *journal, size_t count) {
    static const Error LOST = {ERROR_LIMIT_EXCEEDED, "the viewer is away or far behind"};
    if (count) {
        notice_add(&journal->notices[JOURNAL_LOSSES], METHOD_COUNT, &LOST);
        journal->notices[JOURNAL_LOSSES].count += count - 1;
    }
}

void set_stale(Journal *journal, Resource *resource, const Error *why) {
    if (!journal->mirror.unfresh) {
        notice_add(&journal->notices[JOURNAL_STALE], METHOD_COUNT, why);
        journal->retry_at = journal->now + journal->retry_delay;
    }
    mirror_set_freshness(&journal->mirror, resource, STALE);
}

void set_all_stale(Journal *journal) {
    static const Error WHY = {ERROR_LIMIT_EXCEEDED, "the program has run out of memory"};
    LIST_EACH(link, &journal->mirror.resources)
        set_stale(journal, CONTAINER(link, Resource, link), &WHY);
}

void note_server_clock(Journal *journal, const msgpack_object *clock) {
    journal->server_clock =
        (Clock){number_at(clock, "time", 0), journal->now, number_at(clock, "rate", 1)};
}

void follow_server_clock(Journal *journal) {
    journal->mirror.scene.settings.clock = journal->server_clock;
    scene_tick(&journal->mirror.scene, journal->now);
}
