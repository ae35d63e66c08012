#include "renderer/gl/density.h"

#include "renderer/effects/density/resolve.h"
#include "renderer/gl/programs.h"

// A float that adds this many weights is off by under 0.5%. Each part's sums join the whole.
enum { PART_SPRITES = 1 << 18 };
// Exponents of two. The greatest weight and value are scaled to the first, and a weight that is
// below them by the second is light: it has sums of its own, scaled up by as much.
enum { SCALED_EXPONENT = 40, LIGHT_SHIFT = 120 };

// What brings an object's numbers into the range and the precision of floats.
typedef struct Scaling {
    double weight, origin; // the style's weight, and what values are measured from
    int weight_shift, value_shift;
} Scaling;

typedef struct Sums {
    Field field;
    Scaling scaling;
    float levels[FIELD_LEVELS][4]; // see splat.vert
    int width, height, channels;   // of the image that holds them
} Sums;

static Range range_in_view(const Field *field, Column column) {
    Range all = {INFINITY, -INFINITY};
    for (const Span *span = field->spans; span < field->spans + field->span_count; span++) {
        Range own = sprites_range(field->item->now.sprites, column, span->first / BLOCK_ROWS, 0);
        all = (Range){MIN(all.min, own.min), MAX(all.max, own.max)};
    }
    return all.min <= all.max ? all : (Range){0, 0};
}

static int shift_for(Range range, double origin) {
    double greatest = MAX(fabs(range.min - origin), fabs(range.max - origin));
    return greatest > 0 ? SCALED_EXPONENT - ilogb(greatest) : 0;
}

static void lay_out(Sums *sums) {
    const Field *field = &sums->field;
    const Sprites *sprites = field->item->now.sprites;
    const bool mean = field->planes->moments;
    Range values = mean ? range_in_view(field, sprites_value_column(sprites)) : (Range){0, 0};
    double origin = CLAMP(0, values.min, values.max);
    sums->scaling =
        (Scaling){sprites->style.weight, origin, shift_for(range_in_view(field, COLUMN_WEIGHT), 0),
                  shift_for(values, origin)};
    sums->channels = sprites_has(sprites, COLUMN_WEIGHT) ? 4 : mean ? 2 : 1;
    // The coarser levels are stacked to the right of the first.
    for (int level = 0, top = 0; level < field->level_count; level++) {
        const Plane *plane = &field->planes[level];
        int left = level ? field->planes->width : 0;
        const float place[4] = {(float)left, (float)top, (float)plane->width, (float)plane->height};
        memcpy(sums->levels[level], place, sizeof place);
        sums->width = MAX(sums->width, left + plane->width);
        sums->height = MAX(sums->height, top + plane->height);
        top += level ? plane->height : 0;
    }
}

static void set_uniforms(const Gpu *gpu, const Sums *sums) {
    const Spreading *spreading = &sums->field.spreading;
    const Scaling *scaling = &sums->scaling;
    const double shared[2] = {scaling->weight, scaling->origin};
    program_float(gpu, "spreading.focal", spreading->focal);
    program_float(gpu, "spreading.width", spreading->width);
    program_float(gpu, "spreading.height", spreading->height);
    program_float(gpu, "spreading.perspective", spreading->perspective);
    program_float(gpu, "spreading.size_px", spreading->size_px);
    program_float(gpu, "spreading.shift_x", spreading->shift_x);
    program_float(gpu, "spreading.shift_y", spreading->shift_y);
    program_int(gpu, "spreading.glow", spreading->glow);
    program_int(gpu, "spreading.square", spreading->square);
    program_int(gpu, "spreading.levelled", spreading->levelled);
    program_vectors(gpu, "levels", sums->levels[0], FIELD_LEVELS);
    program_float(gpu, "image_width", sums->width);
    program_float(gpu, "image_height", sums->height);
    program_record(gpu, "shared_numbers", shared, sizeof shared);
    program_int(gpu, "weight_shift", (size_t)scaling->weight_shift);
    program_int(gpu, "value_shift", (size_t)scaling->value_shift);
    program_int(gpu, "light_shift", LIGHT_SHIFT);
    program_float(gpu, "lightest", ldexp(1, SCALED_EXPONENT - LIGHT_SHIFT));
}

static void add_into(const GpuImage *image, bool cleared) {
    gpu_draw_into(image, NULL);
    if (cleared)
        glClearBufferfv(GL_COLOR, 0, (GLfloat[4]){0});
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
}

static bool draw_batch(Draws *draws, const Sums *sums, const Batch *batch, bool points) {
    unsigned features = batch->features | (points ? FEATURE_POINTS : 0);
    if (!supply_use(&draws->supply, draws->gpu, "splat.vert", "splat.frag", batch, features))
        return false;
    set_uniforms(draws->gpu, sums);
    if (draws->gpu->path > PATH_BASIC)
        program_storage(draws->gpu, "Shown", &draws->shown);
    if (!points) {
        draws_quads(draws, batch);
        return true;
    }
    glDrawArrays(GL_POINTS, 0, (GLsizei)batch->sprites);
    draws->calls++;
    return true;
}

static bool reserve_sums(Gpu *gpu, GpuImage *image, const Sums *sums) {
    GLenum format = sums->channels == 4 ? GL_RGBA32F : sums->channels == 2 ? GL_RG32F : GL_R32F;
    return image_reserve(gpu, image, format, sums->width, sums->height);
}

// It leaves the whole as what is drawn into.
static bool add_up(GpuDensity *density, Draws *draws, const Sums *sums, const Plan *plan,
                   const Pass *pass) {
    Gpu *gpu = draws->gpu;
    for (size_t next = pass->first_span; next < pass->end_span;) {
        bool first = next == pass->first_span, points = true;
        GpuImage *image = first ? &density->whole : &density->part;
        Batch batch = {.plan = plan, .first_span = next};
        for (; next < pass->end_span && batch.sprites < PART_SPRITES; next++) {
            points &= span_is_points(&sums->field, &plan->spans.items[next]);
            batch_extend(&batch, &draws->supply);
        }
        if (drawing_cancelled(&plan->drawing) || !reserve_sums(gpu, image, sums))
            return false;
        add_into(image, true);
        if (!draw_batch(draws, sums, &batch, points))
            return false;
        if (first)
            continue;
        if (!program_use(gpu, "screen.vert", "light.frag", 0))
            return false;
        add_into(&density->whole, false);
        program_image(gpu, "light", &density->part);
        gpu_cover();
    }
    return true;
}

static void widen_row(const Sums *sums, const float *texels, const Plane *plane, int row) {
    const Scaling *scaling = &sums->scaling;
    const double per_weight = ldexp(1, -scaling->weight_shift), per_light = ldexp(1, -LIGHT_SHIFT);
    const double per_value = ldexp(1, -scaling->value_shift);
    const bool lights = sums->channels == 4;
    size_t at = (size_t)row * plane->pitch;
    for (int x = 0; x < plane->width; x++, at++, texels += sums->channels) {
        plane->weights[at] = (texels[0] + (lights ? texels[2] * per_light : 0)) * per_weight;
        if (!plane->moments)
            continue;
        double moment = (texels[1] + (lights ? texels[3] * per_light : 0)) * per_weight;
        plane->moments[at] = moment * per_value + plane->weights[at] * scaling->origin;
    }
}

static bool read_sums(Sums *sums) {
    Field *field = &sums->field;
    const GLenum layout = sums->channels == 4 ? GL_RGBA : sums->channels == 2 ? GL_RG : GL_RED;
    const size_t channels = (size_t)sums->channels;
    size_t area = (size_t)field->planes->width * (size_t)field->planes->height;
    float *texels = field_alloc(field, area * channels * sizeof *texels);
    for (int level = 0; texels && level < field->level_count; level++) {
        const Plane *plane = &field->planes[level];
        glReadPixels((GLint)sums->levels[level][0], (GLint)sums->levels[level][1], plane->width,
                     plane->height, layout, GL_FLOAT, texels);
        for (int row = 0; row < plane->height; row++)
            widen_row(sums, texels + (size_t)row * (size_t)plane->width * channels, plane, row);
    }
    return texels;
}

static bool lay_colors(GpuDensity *density, Gpu *gpu, GpuTarget *target, Field *field,
                       const Plan *plan, const Pass *pass) {
    size_t size = (size_t)field->width * (size_t)field->height * sizeof(uint32_t);
    Target clear = {field->width, field->height, arena_alloc(&field->arena, size), NULL};
    if (!clear.color || !field_resolve(field, &density->state, plan, &clear, density->pool) ||
        !image_reserve(gpu, &density->colors, GL_RGBA8, clear.width, clear.height) ||
        !program_use(gpu, "screen.vert", "field.frag", 0))
        return false;
    program_image(gpu, "colors", &density->colors); // which binds it
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, clear.width, clear.height, GL_RGBA, GL_UNSIGNED_BYTE,
                    clear.color);
    program_int(gpu, "supersample", (size_t)plan->supersample);
    program_int(gpu, "key", field_key(field));
    target_begin_pass(target, pass);
    gpu_cover();
    return true;
}

bool gpu_density_draw(GpuDensity *density, Draws *draws, GpuTarget *target, const Plan *plan,
                      const Pass *pass) {
    if (!density->pool && !(density->pool = pool_create(1)))
        return false;
    Sums sums = {0};
    bool ok = field_init(&sums.field, plan, pass);
    if (ok)
        lay_out(&sums);
    ok = ok && add_up(density, draws, &sums, plan, pass) && read_sums(&sums) &&
         gpu_check(draws->gpu) && lay_colors(density, draws->gpu, target, &sums.field, plan, pass);
    field_finish(&sums.field);
    return ok;
}

void gpu_density_finish(GpuDensity *density) {
    densities_finish(&density->state);
    if (density->pool)
        pool_destroy(density->pool);
}
