#include "clients/c/journal/send_queue.h"

enum { ENTRY_COST = 256 };
#define FIRST_RETRY_SECONDS 0.1
#define RETRY_BYTES_A_SECOND 2e7

Entry *entry_of(ListNode *link) {
    return CONTAINER(link, Entry, link);
}

Entry *entry_create(const Journal *journal) {
    Entry *entry = mem_zalloc(sizeof *entry);
    if (entry) {
        entry->time = journal->mirror.scene.time;
        entry->steps = journal->mirror.scene.settings.steps;
    }
    return entry;
}

void release_contents(Journal *journal, Entry *entry) {
    if (entry->summary)
        summary_finish(entry->summary, &journal->mirror);
    mem_release(entry->summary);
    mem_release(entry->bytes.data);
    entry->summary = NULL;
    entry->bytes = (Text){0};
}

void entry_destroy(Journal *journal, Entry *entry) {
    list_remove(&entry->link);
    release_contents(journal, entry);
    effects_finish(&entry->effects, &journal->mirror);
    mem_release(entry->cause);
    mem_release(entry);
}

void entry_discard(Journal *journal, Entry *entry) {
    for (size_t i = 0; i < entry->effects.touches.count; i++) {
        const Touch *touch = &entry->effects.touches.items[i];
        if (touch->error)
            notice_add(&journal->notices[JOURNAL_REFUSALS], touch->method, touch->error);
    }
    journal->waiting_cost -= entry->cost;
    entry_destroy(journal, entry);
}

void entry_abandon(Journal *journal, Entry *entry) {
    const ForeignCall *calls =
        entry->summary ? entry->summary->foreign.items : entry->effects.foreign.items;
    size_t count = entry->summary ? entry->summary->foreign.count : entry->effects.foreign.count;
    for (size_t i = 0; i < count; i++)
        note_losses(journal, !calls[i].sweeps && !calls[i].is_early_part);
    entry_discard(journal, entry);
}

void enqueue(Journal *journal, Entry *entry, size_t size) {
    entry->cost = size + ENTRY_COST;
    journal->waiting_cost += entry->cost;
    list_append(&journal->waiting, &entry->link);
}

void enqueue_summary(Journal *journal, Summary *summary) {
    size_t size = summary_size(summary, &journal->mirror);
    summary_capture(summary, &journal->mirror);
    Entry *entry = summary->failed ? NULL : entry_create(journal);
    if (!entry || !(entry->summary = mem_copy(summary, sizeof *summary))) {
        mem_release(entry);
        summary_finish(summary, &journal->mirror);
        set_all_stale(journal);
        return;
    }
    entry->steps -= summary->marks;
    enqueue(journal, entry, size);
}

static bool is_marked(const Entry *entry) {
    return entry->summary ? entry->summary->marks : entry->effects.marks;
}

bool only_asks(const Entry *entry) {
    return entry->effects.asks && !entry->effects.touches.count && !entry->effects.marks;
}

void summarise_if_smaller(Journal *journal, bool at_mark) {
    Mirror *mirror = &journal->mirror;
    ListNode *before = journal->waiting.previous;
    while (before != &journal->waiting && entry_of(before)->wait != JOURNAL_QUESTION &&
           !only_asks(entry_of(before)) && (at_mark || !is_marked(entry_of(before))))
        before = before->previous;
    Summary summary = {0};
    size_t cost = 0;
    for (ListNode *link = before->next; link != &journal->waiting; link = link->next) {
        const Entry *entry = entry_of(link);
        cost += entry->cost;
        if (entry->summary)
            summary_add_summary(&summary, entry->summary);
        else
            summary_add_effects(&summary, &entry->effects);
    }
    if (summary.marks)
        LIST_EACH(link, &mirror->scene.trailing) {
            Text id = *CONTAINER(link, Node, trailing)->sprites->id;
            Resource *resource = mirror_resource(mirror, RESOURCE_OBJECT, id, false);
            if (resource)
                summary_add(&summary, resource, false);
        }
    Resource *camera = mirror_resource(mirror, RESOURCE_CAMERA, (Text){0}, false);
    if (camera && mirror->lost_followed)
        summary_add(&summary, camera, false);
    size_t lost = summary_trim(&summary), size = summary_size(&summary, mirror);
    size_t work = (summary.items.count + summary.foreign.count) * ENTRY_COST;
    bool pays = cost > size + SLACK && !summary.failed;
    journal->until_check[at_mark] =
        MAX(MAX(work, SLACK / 2), cost > size + SLACK ? 0 : size + SLACK - cost);
    if (!pays) {
        summary_finish(&summary, mirror);
        return;
    }
    while (before->next != &journal->waiting)
        entry_discard(journal, entry_of(before->next));
    note_losses(journal, lost);
    enqueue_summary(journal, &summary);
}

// Marks the objects that an older one has been put after.
static void find_misplaced(Journal *journal) {
    Mirror *mirror = &journal->mirror;
    uint64_t last = 0;
    LIST_EACH(link, &mirror->scene.nodes) {
        Text id = *CONTAINER(link, Node, order)->sprites->id;
        Resource *resource = mirror_resource(mirror, RESOURCE_OBJECT, id, false);
        if (!resource || resource->misplaced || !resource->placed)
            continue;
        last = MAX(last, resource->placed);
        if (resource->placed < last) {
            resource->misplaced = true;
            mirror_set_freshness(mirror, resource, STALE);
        }
    }
    journal->reorder = false;
}

void resend_stale(Journal *journal) {
    Mirror *mirror = &journal->mirror;
    if (journal->reorder)
        find_misplaced(journal);
    if (!mirror->unfresh || journal->playing)
        return;
    Summary all = {0};
    LIST_EACH(link, &mirror->resources) {
        Resource *resource = CONTAINER(link, Resource, link);
        if (resource->freshness == STALE) {
            mirror_set_freshness(mirror, resource, RESENT);
            summary_add(&all, resource, resource->misplaced);
        }
    }
    double longest = 1 + (double)summary_size(&all, mirror) / RETRY_BYTES_A_SECOND;
    if (all.items.count)
        journal->retry_delay = CLAMP(2 * journal->retry_delay, FIRST_RETRY_SECONDS, longest);
    journal->retry_at = journal->now + journal->retry_delay;
    summary_capture(&all, mirror);
    for (size_t i = 0; i < all.items.count; i++) {
        Summary one = {0};
        summary_add(&one, all.items.items[i].resource, all.items.items[i].is_new);
        enqueue_summary(journal, &one);
    }
    if (all.failed)
        set_all_stale(journal);
    summary_finish(&all, mirror);
}
