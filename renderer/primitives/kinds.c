// The table of kinds. The quad draws whatever rows the others leave, so it comes last.
#include "renderer/primitives/kind.h"

extern const Kind KIND_FACES, KIND_MESH, KIND_GLYPH, KIND_JOIN, KIND_SEGMENT, KIND_ELLIPSOID,
    KIND_QUAD;

static const Kind *const KINDS[] = {&KIND_FACES,   &KIND_MESH,      &KIND_GLYPH, &KIND_JOIN,
                                    &KIND_SEGMENT, &KIND_ELLIPSOID, &KIND_QUAD};

const Kind *kind_at(int index) {
    return (size_t)index < COUNT_OF(KINDS) ? KINDS[index] : NULL;
}

const Kind *kind_for(const AnimatedObject *now, Part part, bool perspective) {
    if (!sprites_have_part(now->sprites, part))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (KINDS[i]->parts >> part & 1 && (!KINDS[i]->draws || KINDS[i]->draws(now, perspective)))
            return KINDS[i];
    return NULL;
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
