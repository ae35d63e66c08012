// The table of kinds. The quad draws whatever rows the others leave, so it comes last.
#include "renderer/primitives/kind.h"

// clang-format off
#define KINDS(X) \
    X(FACES) \
    X(MESH) \
    X(GLYPH) \
    X(JOIN) \
    X(SEGMENT) \
    X(ELLIPSOID) \
    X(QUAD)
// clang-format on

#define DECLARE(name) extern const Kind KIND_##name;
#define LIST(name) &KIND_##name,
KINDS(DECLARE)

static const Kind *const TABLE[] = {KINDS(LIST) NULL};

const Kind *kind_at(int index) {
    return (size_t)index < COUNT_OF(TABLE) ? TABLE[index] : NULL;
}

const Kind *kind_for(const AnimatedObject *now, Part part, bool perspective) {
    if (!sprites_have_part(now->sprites, part))
        return NULL;
    const Kind *const *kind = TABLE;
    while (*kind && !(*kind)->draws(now, part, perspective))
        kind++;
    return *kind;
}

bool kinds_prepare(const Plan *plan) {
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Span *span = &plan->spans.items[i];
        Item *item = &plan->items.items[span->item - plan->items.items];
        if (item->kind->prepare && (!i || span[-1].item != item) && !item->prepared)
            item->prepared = item->kind->prepare(span);
        if (item->part == PART_FACES && !item->prepared)
            return false;
    }
    return true;
}
