// A span's sprites to records, sorted by band. shaders/splat.vert is its twin.
#include "renderer/effects/density/sums.h"
#include "renderer/frame/pose.h"

typedef struct SplatRun {
    Pose pose;
    double weights[RUN_ROWS], values[RUN_ROWS];
} SplatRun;

// A record's first and last band.
typedef struct Reach {
    uint16_t first, last;
} Reach;

static void read_run(SplatRun *run, const Span *span, size_t row, size_t count) {
    const Instant *now = &span->item->now;
    pose_place(&run->pose, span, row, count);
    pose_dress(&run->pose, span, row, count);
    instant_weights(now, span->first + row, count, run->weights);
    if (sprites_have_values(now->sprites))
        instant_values(now, span->first + row, count, run->values);
    for (size_t i = 0; i < count; i++) {
        bool counts = (run->weights[i] != 0) & (run->weights[i] * run->values[i] * 0 == 0);
        run->pose.color[i] = counts ? run->pose.color[i] : 0;
    }
    memset(run->pose.color + count, 0, (RUN_ROWS - count) * sizeof *run->pose.color);
    if (item_rotates(span->item))
        pose_turn(&run->pose, span, row, count);
}

// What each profile adds up to.
LANES_INLINE Floats totals_of(Spreading spreading, Splat splat) {
    Floats total = floats_choose(splat.point, floats_of(1), splat_integral(spreading, splat));
    Ints rough = splat.rough & splat.shows;
    if (!mask_bits(rough))
        return total;
    Floats across = splat.right - splat.left, down = splat.bottom - splat.top;
    int columns = 1, rows = 1;
    while (mask_bits(rough & (across >= (float)columns)))
        columns++;
    while (mask_bits(rough & (down >= (float)rows)))
        rows++;
    return floats_choose(rough, splat_sum(spreading, splat, columns, rows), total);
}

// Makes the records of LANES rows from `first`, and returns how many show.
LANES_INLINE size_t make_records(const Field *field, const SplatRun *run, size_t first,
                                 SplatRecord *restrict records, Reach *restrict reaches) {
    const Pose *pose = &run->pose;
    Splat splat = splat_make(field->spreading, floats_load(pose->x + first),
                             floats_load(pose->y + first), floats_load(pose->z + first),
                             floats_load(pose->width + first), floats_load(pose->height + first),
                             floats_load(pose->cosine + first), floats_load(pose->sine + first));
    splat.shows &= (Bits)ints_load(pose->color + first) >> 24 != 0;
    Ints level = to_ints(splat.level);
    Ints left = to_ints(floats_max(splat.left, floats_of(0)));
    Ints top = to_ints(floats_max(splat.top, floats_of(0)));
    Ints right =
        to_ints(floats_min(splat.right, to_floats((ints_of(field->width - 1) >> level) + 2)));
    Ints bottom =
        to_ints(floats_min(splat.bottom, to_floats((ints_of(field->height - 1) >> level) + 2)));
    splat.shows &= (left <= right) & (top <= bottom);
    Floats share = 1 / totals_of(field->spreading, splat);
    Floats a = floats_choose(splat.point, floats_of(0), splat.a);
    size_t count = 0;
    for (unsigned lanes = mask_bits(splat.shows); lanes; lanes &= lanes - 1, count++) {
        int i = __builtin_ctz(lanes), band = field->planes[level[i]].first_band;
        records[count] = (SplatRecord){.weight = run->weights[first + (size_t)i] * share[i],
                                       .value = run->values[first + (size_t)i],
                                       .x = splat.x[i],
                                       .y = splat.y[i],
                                       .a = a[i],
                                       .b = splat.b[i],
                                       .cosine = splat.cosine[i],
                                       .sine = splat.sine[i],
                                       .left = (uint16_t)left[i],
                                       .top = (uint16_t)top[i],
                                       .right = (uint16_t)right[i],
                                       .bottom = (uint16_t)bottom[i]};
        reaches[count] = (Reach){(uint16_t)(band + (unsigned)top[i] / FIELD_BAND),
                                 (uint16_t)(band + (unsigned)bottom[i] / FIELD_BAND)};
    }
    return count;
}

static bool sort_by_band(Batch *batch, const Reach *reaches, size_t count, int bands) {
    uint32_t *ends = memset(batch->ends, 0, (size_t)bands * sizeof *ends), total = 0;
    for (size_t i = 0; i < count; i++)
        for (unsigned band = reaches[i].first; band <= reaches[i].last; band++)
            ends[band]++;
    for (int band = 0; band < bands; band++) {
        uint32_t own = ends[band];
        ends[band] = total;
        total += own;
    }
    if (!VECTOR_RESERVE(&batch->order, total))
        return false;
    for (size_t i = 0; i < count; i++)
        for (unsigned band = reaches[i].first; band <= reaches[i].last; band++)
            batch->order.items[ends[band]++] = (uint16_t)i;
    return true;
}

void KERNEL(splat_batch)(void *context, size_t index) {
    Wave *wave = context;
    const Span *span = wave->spans[index];
    Batch *batch = &wave->batches[index];
    SplatRun run = {0};
    Reach reaches[BLOCK_ROWS];
    size_t made = 0;
    for (size_t i = 0; i < RUN_ROWS; i++)
        run.pose.cosine[i] = 1;
    for (size_t row = 0; row < span->rows && !drawing_cancelled(wave->field->drawing);
         row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        read_run(&run, span, row, count);
        for (size_t i = 0; i < count; i += LANES)
            made += make_records(wave->field, &run, i, batch->records + made, reaches + made);
    }
    if (drawing_cancelled(wave->field->drawing) ||
        !sort_by_band(batch, reaches, made, wave->field->band_count))
        wave->failed = true;
}
