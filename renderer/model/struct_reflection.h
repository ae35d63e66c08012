// Reflection: the members of a struct, described as data, so that one loop can set, copy or show
// them all.
#pragma once

#include "base/allocator.h"
#include "base/text.h"
#include "renderer/model/colormap.h"
#include "renderer/model/string_table.h"
#include "renderer/model/where_clause.h"

// Reference-counted and immutable.
typedef struct Numbers {
    size_t count;
    double items[];
} Numbers;

struct SeriesSet;

typedef enum MemberType {
    MEMBER_NONE, // the key is kept by code of its own
    MEMBER_DOUBLES,
    MEMBER_INTS,
    MEMBER_COLOR,
    // The rest point to a reference-counted block, or are NULL.
    MEMBER_TEXT,
    MEMBER_BLOCK,
} MemberType;

typedef struct Member {
    MemberType type;
    uint16_t offset, size; // in bytes
} Member;

// clang-format off
#define MEMBER_TYPE(value) _Generic(value, \
    double: MEMBER_DOUBLES, double *: MEMBER_DOUBLES, int: MEMBER_INTS, int *: MEMBER_INTS, \
    uint32_t: MEMBER_COLOR, const Text *: MEMBER_TEXT, const List *: MEMBER_BLOCK, \
    const Numbers *: MEMBER_BLOCK, const StringTable *: MEMBER_BLOCK, const Where *: MEMBER_BLOCK, \
    const struct SeriesSet *: MEMBER_BLOCK)
#define MEMBER_OF(Holder, member) \
    {MEMBER_TYPE(((Holder *)0)->member), offsetof(Holder, member), \
     sizeof(__typeof__(((Holder *)0)->member))}
// clang-format on

static inline bool member_is_block(Member member) {
    return member.type >= MEMBER_TEXT;
}

static inline void *member_at(const void *holder, Member member) {
    return (char *)holder + member.offset;
}

static inline const void **member_block(const void *holder, Member member) {
    return member_at(holder, member);
}

// How many numbers it has, and one of them.
static inline int member_count(Member member) {
    return (int)(member.size / (member.type == MEMBER_DOUBLES ? sizeof(double) : sizeof(int)));
}

static inline double member_number(const void *holder, Member member, int index) {
    const void *at = member_at(holder, member);
    return member.type == MEMBER_DOUBLES ? ((const double *)at)[index] : ((const int *)at)[index];
}

static inline void count_reference(const void *block, bool retain) {
    if (block && retain)
        mem_retain(block);
    else if (block)
        mem_release(block);
}

// Retains or releases each block. With a table in sight, the compiler leaves only those steps.
static inline void members_count_references(const void *holder, const Member *members, int count,
                                            bool retain) {
#pragma GCC unroll 64
    for (int i = 0; i < count; i++)
        if (member_is_block(members[i]))
            count_reference(*member_block(holder, members[i]), retain);
}
