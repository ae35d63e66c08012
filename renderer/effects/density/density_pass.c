// A density in main memory: its sums, and from those its colours.
#include "renderer/effects/density/accumulate.h"
#include "renderer/effects/density/resolve_stages.h"

// Finds the part of the level that has weight, with a pixel all round. False if there is none.
static bool find_box(Resolve *resolve) {
    const Plane *plane = &resolve->field->planes[resolve->level];
    int left = plane->width, top = plane->height, right = -1, bottom = -1;
    for (int row = 0; row < plane->height; row++) {
        const Touched touched = plane_touched(plane, (size_t)row * plane->pitch, plane->width);
        if (!touched.count)
            continue;
        left = MIN(left, touched.first - 1);
        right = MAX(right, touched.end);
        top = MIN(top, row - 1);
        bottom = row + 1;
    }
    resolve->left = MAX(left, 0);
    resolve->top = MAX(top, 0);
    resolve->right = MIN(right, plane->width - 1);
    resolve->bottom = MIN(bottom, plane->height - 1);
    for (int row = resolve->top; plane->touched && row <= resolve->bottom; row++)
        plane_fill_gaps(plane, (size_t)row * plane->pitch + (size_t)resolve->left,
                        (size_t)row * plane->pitch + (size_t)resolve->right + 1, false);
    return bottom >= 0;
}

static void take_samples(FieldSummary *summary, const Field *field) {
    for (int row = 0; row < field->height; row += sample_step(field->height))
        for (int x = 0; x < field->width; x += sample_step(field->width))
            if (plane_holds(field->planes, field_row(field, row) + (size_t)x))
                summary_add_sample(summary,
                                   field->planes->weights[field_row(field, row) + (size_t)x]);
}

// Lays the coloured field over a target whose size is a multiple of its own, unless that is NULL,
// and keeps what densities_read() gives.
static bool field_resolve(Field *field, Densities *state, Target *target, ThreadPool *pool) {
    Plane *plane = field->planes;
    const size_t height = (size_t)field->height;
    Resolve resolve = {.field = field,
                       .values = field->mean ? plane->moments[0] : plane->weights,
                       .rows = field_alloc(field, height * sizeof(RowPixels)),
                       .summary.extremes = field_alloc(field, height * sizeof(RowExtremes)),
                       .key = density_key(field->plan, field->pass),
                       .target = target};
    if (!resolve.rows || !resolve.summary.extremes)
        return false;
    for (resolve.level = field->level_count - 1; resolve.level > 0; resolve.level--)
        if (find_box(&resolve))
            thread_pool_run(pool, (size_t)plane_bands(&field->planes[resolve.level - 1]),
                            KERNEL_CHOSEN(resolve_enlarge), &resolve);
    if (plane->touched && field_is_wanted(field)) {
        plane_fill_gaps(plane, 0, plane->pitch * (size_t)plane->height, false);
        plane->touched = NULL;
    }
    if (field_needs_samples(field))
        take_samples(&resolve.summary, field);
    thread_pool_run(pool, (size_t)plane_bands(plane), KERNEL_CHOSEN(resolve_measure), &resolve);
    if (target && !coloring_init(&resolve.coloring, field, state, &resolve.summary))
        return false;
    if (target)
        thread_pool_run(pool, (size_t)plane_bands(plane), KERNEL_CHOSEN(resolve_color), &resolve);
    return !field_is_wanted(field) || field_keep(field, state);
}

static bool sum_and_resolve(Densities *state, const Plan *plan, const Pass *pass, Target *target,
                            ThreadPool *pool) {
    Field field;
    field_init(&field, plan, pass);
    bool ok = field_add_up(&field, pool) && field_resolve(&field, state, target, pool);
    state->shown += target ? field.shown : 0;
    arena_finish(&field.arena);
    return ok;
}

bool density_draw(Densities *state, const Plan *plan, const Pass *pass, Target *target,
                  ThreadPool *pool) {
    Pass part;
    return (!pass_wanted_apart(plan, pass, &part) ||
            sum_and_resolve(state, plan, &part, NULL, pool)) &&
           sum_and_resolve(state, plan, pass, target, pool);
}
