// The GPU adds a field's sprites up, and colours the sums. Only a summary is read back, for an
// automatic range, unless the drawing asks for the field itself.
#include "renderer/effects/density/coloring.h"
#include "renderer/gl/passes.h"
#include "renderer/gl/programs.h"

enum { SUMMARY_EXTREMES = 2 }; // the summary's columns before its samples

typedef struct SumTexel {
    float weight;
    union {
        struct {
            float moment, light_weight, light_moment;
        };
        float color_moments[COLOR_MOMENTS];
    };
} SumTexel;

// In the units of `whole`.
static double joined(const DensitySums *sums, float heavy, float light) {
    return heavy + (sums->has_lights ? light * ldexp(1, -LIGHT_SHIFT) : 0);
}

static double weight_of(const DensitySums *sums, SumTexel texel) {
    return joined(sums, texel.weight, texel.light_weight) * sums->per_weight;
}

static double mean_of(const DensitySums *sums, SumTexel texel) {
    return sums->origin + joined(sums, texel.moment, texel.light_moment) /
                              joined(sums, texel.weight, texel.light_weight) * sums->per_value;
}

// From the bound framebuffer. NULL when memory runs out.
static const SumTexel *read_texels(Field *field, int left, int top, int width, int height) {
    SumTexel *texels = field_alloc(field, (size_t)width * (size_t)height * sizeof *texels);
    if (texels)
        glReadPixels(left, top, width, height, GL_RGBA, GL_FLOAT, texels);
    return texels;
}

// A pixel's value is `origin` and so many units, with one unit for each tier. See density.glsl.
typedef struct Units {
    double origin, tiers[2];
} Units;

static Units units_of(const DensitySums *sums, const Field *field) {
    return field->mean ? (Units){sums->origin, {sums->per_value, sums->per_value}}
                       : (Units){0, {sums->per_weight, ldexp(sums->per_weight, -LIGHT_SHIFT)}};
}

static float bounded(double number) {
    return isnan(number) ? 0 : (float)CLAMP(number, -1e37, 1e37);
}

static bool use_stage(GlDevice *device, const char *stage, const DensitySums *sums,
                      const Field *field) {
    if (!program_use_fullscreen(device, stage))
        return false;
    program_texture(device, "sums", &sums->whole);
    program_int(device, "mean", field->mean);
    program_int(device, "has_lights", sums->has_lights);
    program_float(device, "light_scale", ldexp(1, LIGHT_SHIFT));
    return true;
}

static bool summarize(FieldSummary *summary, DensityPass *density, GlDevice *device, Field *field) {
    const DensitySums *sums = &density->sums;
    const int across = sample_step(field->width), down = sample_step(field->height);
    const bool sampled = field_needs_samples(field);
    const int columns = sampled ? (field->width + across - 1) / across : 0;
    const int rows = (field->height + down - 1) / down;
    if (!gl_texture_reserve(device, &density->summary, GL_RGBA32F, SUMMARY_EXTREMES + SAMPLE_SIDE,
                            field->height) ||
        !use_stage(device, "density_summary.frag", sums, field))
        return false;
    const Units units = units_of(sums, field);
    const double lowest = field_is_log(field) ? -units.origin / units.tiers[0] : -INFINITY;
    bind_framebuffer(&density->summary, NULL);
    glViewport(0, 0, SUMMARY_EXTREMES + columns, field->height);
    program_vectors(
        device, "grid",
        (float[]){(float)field->width, (float)field->height, (float)across, (float)down}, 1);
    program_float(device, "lowest", bounded(lowest));
    draw_fullscreen();
    const SumTexel *ends = read_texels(field, 0, 0, SUMMARY_EXTREMES, field->height);
    const SumTexel *samples =
        sampled ? read_texels(field, SUMMARY_EXTREMES, 0, columns, rows) : ends;
    summary->extremes = field_alloc(field, (size_t)field->height * sizeof(RowExtremes));
    if (!ends || !samples || !summary->extremes || !device_check(device))
        return false;
    double (*value_of)(const DensitySums *, SumTexel) = field->mean ? mean_of : weight_of;
    for (int row = 0; row < field->height; row++, ends += SUMMARY_EXTREMES) {
        const RowExtremes found = {value_of(sums, ends[0]), value_of(sums, ends[1])};
        const bool any = weight_of(sums, ends[0]) != 0 && (found.least > 0 || !field_is_log(field));
        // The shader ordered them as floats.
        summary->extremes[row] =
            any ? (RowExtremes){MIN(found.least, found.greatest), MAX(found.least, found.greatest)}
                : (RowExtremes){INFINITY, -INFINITY};
    }
    for (int i = 0; i < columns * rows; i++)
        summary_add_sample(summary, weight_of(sums, samples[i]));
    return true;
}

// What density_color.frag needs for the numbers of one tier.
static void map_tier(float mapping[2][4], const Coloring *coloring, double origin, double unit) {
    const double *range = coloring->range, way = range[0] <= range[1] ? 1 : -1;
    const double common = coloring->logarithmic ? MAX(unit, fabs(origin)) : 1 / coloring->scale;
    mapping[0][0] = bounded(unit / common);
    mapping[0][1] = bounded((origin - (coloring->logarithmic ? 0 : range[0])) / common);
    mapping[0][2] = coloring->logarithmic ? bounded(log2(common) - log2(range[0])) : 0;
    mapping[0][3] = bounded(coloring->scale);
    for (int i = 0; i < 2; i++) { // the ends give way by a float's rounding
        const double end = way * (range[i] - origin) / unit;
        mapping[1][i] = bounded(end * (1 + copysign(1e-6, i ? end : -end)));
    }
    mapping[1][2] = (float)way;
}

static bool color(DensityPass *density, Batcher *batcher, const Field *field,
                  const Coloring *coloring) {
    const Layer *layer = field->pass->layer;
    GlDevice *device = batcher->device;
    const size_t size = ((size_t)coloring->color_count + EXTREME_COUNT) * sizeof(uint32_t);
    if (!buffer_reserve(device, &density->colors, GL_RGBA8, size) ||
        !use_stage(device, "density_color.frag", &density->sums, field))
        return false;
    buffer_write(&density->colors, 0, size, coloring->colors);
    const Units units = units_of(&density->sums, field);
    float mappings[2][2][4] = {0};
    for (int tier = 0; tier < 2; tier++)
        map_tier(mappings[tier], coloring, units.origin, units.tiers[tier]);
    program_vectors(device, "mappings", (const float *)mappings, 4);
    program_buffer_texture(device, "colors", &density->colors);
    program_int(device, "color_count", (size_t)coloring->color_count);
    program_int(device, "logarithmic", coloring->logarithmic);
    program_int(device, "categorical", field->categorical);
    program_int(device, "single", coloring->single);
    program_int(device, "under", coloring->has_extremes ? EXTREME_UNDER : 0);
    program_int(device, "over", coloring->has_extremes ? EXTREME_OVER : 0);
    program_int(device, "supersample", (size_t)field->item->supersample);
    program_int(device, "key", density_key(field->plan, field->pass));
    program_int(device, "rank_mask", layer->rank_mask);
    peeling_bind(&batcher->peeling, device, layer);
    draw_fullscreen();
    return true;
}

static bool read_field(const DensitySums *sums, GlDevice *device, Field *field) {
    bind_framebuffer(&sums->whole, NULL);
    const SumTexel *texel = read_texels(field, 1, 1, field->width, field->height);
    if (!texel || !field_alloc_planes(field, 1, false) || !device_check(device))
        return false;
    for (int row = 0; row < field->height; row++)
        for (size_t at = field_row(field, row), end = at + (size_t)field->width; at < end;
             at++, texel++) {
            field->planes->weights[at] = weight_of(sums, *texel);
            if (field->mean)
                field->planes->moments[0][at] = mean_of(sums, *texel);
            for (int i = 0; field->categorical && i < COLOR_MOMENTS; i++)
                field->planes->moments[i][at] = texel->color_moments[i] / texel->weight;
        }
    return true;
}

// For an object that shares its pass.
static bool measure_apart(DensityPass *density, Batcher *batcher, const Plan *plan,
                          const Pass *part) {
    Field field;
    field_init(&field, plan, part);
    bool ok = accumulate_on_gpu(&density->sums, batcher, &field) &&
              read_field(&density->sums, batcher->device, &field) &&
              field_keep(&field, &density->state);
    arena_finish(&field.arena);
    return ok;
}

bool density_pass_run(DensityPass *density, Batcher *batcher, RenderTarget *target,
                      const Plan *plan, const Pass *pass) {
    GlDevice *device = batcher->device;
    Field field;
    FieldSummary summary = {0};
    Coloring coloring;
    Pass part;
    if (pass_wanted_apart(plan, pass, &part) && !measure_apart(density, batcher, plan, &part))
        return false;
    field_init(&field, plan, pass);
    bool ok = accumulate_on_gpu(&density->sums, batcher, &field) &&
              (!field_needs_summary(&field) || summarize(&summary, density, device, &field)) &&
              coloring_init(&coloring, &field, &density->state, &summary);
    if (ok)
        target_begin_pass(target, pass);
    ok = ok && color(density, batcher, &field, &coloring);
    if (ok && field_is_wanted(&field))
        ok = read_field(&density->sums, device, &field) && field_keep(&field, &density->state);
    arena_finish(&field.arena);
    return ok;
}
