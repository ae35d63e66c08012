// An intrusive, circular, doubly linked list. A zeroed link is in no list.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ListNode {
    struct ListNode *previous, *next;
} ListNode;

static inline void *bytes_before(const void *pointer, size_t count) {
    return (char *)pointer - count;
}

#define CONTAINER(pointer, type, member) ((type *)bytes_before(pointer, offsetof(type, member)))

// The body may remove `link` itself, but no other.
// NOLINTBEGIN(bugprone-macro-parentheses): `link` is a name to declare
#define LIST_EACH(link, list)                                                                      \
    for (ListNode *link = (list)->next, *link##_next = link->next; link != (list);                 \
         link = link##_next, link##_next = link->next)

// NOLINTEND(bugprone-macro-parentheses)

static inline void list_init(ListNode *list) {
    list->previous = list->next = list;
}

static inline bool list_empty(const ListNode *list) {
    return list->next == list;
}

static inline void list_remove(ListNode *link) {
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (ListNode){0};
}

// Moves `link` from wherever it is to the end of `list`.
static inline void list_append(ListNode *list, ListNode *link) {
    list_remove(link);
    *link = (ListNode){list->previous, list};
    list->previous->next = link;
    list->previous = link;
}
