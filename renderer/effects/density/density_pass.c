#include "renderer/effects/density/accumulate.h"
#include "renderer/effects/density/resolve.h"

bool density_draw(Densities *state, const Plan *plan, const Pass *pass, Target *target,
                  ThreadPool *pool) {
    Field field;
    field_init(&field, plan, pass);
    bool ok = field_add_up(&field, pool) && field_resolve(&field, state, plan, target, pool);
    state->shown += field.shown;
    field_finish(&field);
    return ok;
}

uint32_t density_key(const Plan *plan, const Pass *pass) {
    const Span *spans = plan->spans.items + pass->first_span;
    return field_key(&(Field){.drawing = &plan->drawing,
                              .item = spans->item,
                              .spans = spans,
                              .span_count = pass->end_span - pass->first_span});
}
