#include "renderer/gl/density_accumulate.h"

#include "renderer/gl/programs.h"

// A float that adds this many weights is off by under 0.5%. Each part's sums join the whole.
enum { PART_SPRITES = 1 << 18 };
enum { COUNTED_SPANS = 2048 }; // in one dispatch, so that a cancellation is soon seen
// Exponents of two. The greatest weight and value are scaled to the first, and a weight that is
// below them by the second is light: it has sums of its own, scaled up by as much.
enum { SCALED_EXPONENT = 40, LIGHT_SHIFT = 120 };

// What brings an object's numbers into the range and the precision of floats.
typedef struct Scaling {
    double weight, origin; // the style's weight, and what values are measured from
    int weight_shift, value_shift;
} Scaling;

typedef struct Sums {
    Field *field;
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

static void lay_out_levels(Sums *sums) {
    const Field *field = sums->field;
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

static bool use_splat_program(Batcher *batcher, const char *first, const char *second,
                              const Batch *batch, Features features, const Spreading *spreading) {
    GlDevice *device = batcher->device;
    if (!resources_use(&batcher->resources, device, first, second, batch, features))
        return false;
    if (device->path > PATH_BASIC)
        program_storage(device, "VisibleCount", &batcher->visible_count);
    program_float(device, "spreading.focal", spreading->focal);
    program_float(device, "spreading.width", spreading->width);
    program_float(device, "spreading.height", spreading->height);
    program_float(device, "spreading.perspective", spreading->perspective);
    program_float(device, "spreading.size_px", spreading->size_px);
    program_float(device, "spreading.shift_x", spreading->shift_x);
    program_float(device, "spreading.shift_y", spreading->shift_y);
    program_int(device, "spreading.glow", spreading->glow);
    program_int(device, "spreading.square", spreading->square);
    program_int(device, "spreading.levelled", spreading->levelled);
    return true;
}

static void set_uniforms(const GlDevice *device, const Sums *sums) {
    const Scaling *scaling = &sums->scaling;
    const double shared[2] = {scaling->weight, scaling->origin};
    program_vectors(device, "levels", sums->levels[0], FIELD_LEVELS);
    program_float(device, "image_width", sums->width);
    program_float(device, "image_height", sums->height);
    program_record(device, "shared_numbers", shared, sizeof shared);
    program_int(device, "weight_shift", (size_t)scaling->weight_shift);
    program_int(device, "value_shift", (size_t)scaling->value_shift);
    program_int(device, "light_shift", LIGHT_SHIFT);
    program_float(device, "lightest", ldexp(1, SCALED_EXPONENT - LIGHT_SHIFT));
}

static void add_into(const GlTexture *image, bool cleared) {
    bind_framebuffer(image, NULL);
    if (cleared)
        glClearBufferfv(GL_COLOR, 0, (GLfloat[4]){0});
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
}

static bool draw_batch(Batcher *batcher, const Sums *sums, const Batch *batch, bool points) {
    Features features = batch->features | (points ? FEATURE_POINTS : 0);
    if (!use_splat_program(batcher, "splat.vert", "splat.frag", batch, features,
                           &sums->field->spreading))
        return false;
    set_uniforms(batcher->device, sums);
    if (!points) {
        draw_quads(batcher, batch);
        return true;
    }
    glDrawArrays(GL_POINTS, 0, (GLsizei)batch->sprites);
    batcher->calls++;
    return true;
}

static bool reserve_sums(GlDevice *device, GlTexture *image, const Sums *sums) {
    GLenum format = sums->channels == 4 ? GL_RGBA32F : sums->channels == 2 ? GL_RG32F : GL_R32F;
    return gl_texture_reserve(device, image, format, sums->width, sums->height);
}

// It leaves the whole as what is drawn into.
static bool accumulate(DensitySums *images, Batcher *batcher, const Sums *sums, const Plan *plan,
                       const Pass *pass) {
    GlDevice *device = batcher->device;
    for (size_t next = pass->first_span; next < pass->end_span;) {
        bool first = next == pass->first_span, points = true;
        GlTexture *image = first ? &images->whole : &images->part;
        Batch batch = {.plan = plan, .first_span = next};
        for (; next < pass->end_span && batch.sprites < PART_SPRITES; next++) {
            points &= span_is_points(sums->field, &plan->spans.items[next]);
            batch_extend(&batch, &batcher->resources);
        }
        if (drawing_cancelled(&plan->drawing) || !reserve_sums(device, image, sums))
            return false;
        add_into(image, true);
        if (!draw_batch(batcher, sums, &batch, points))
            return false;
        if (first)
            continue;
        if (!program_use(device, "fullscreen.vert", "emission.frag", 0))
            return false;
        add_into(&images->whole, false);
        program_texture(device, "emission", &images->part);
        draw_fullscreen();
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
    Field *field = sums->field;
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

static bool can_count(const GlDevice *device, const Field *field) {
    size_t size = (size_t)field->width * (size_t)field->height * sizeof(GLuint);
    bool can = device->path > PATH_BASIC && size <= device->max_storage &&
               field->span_count <= UINT32_MAX / BLOCK_ROWS;
    for (size_t i = 0; can && i < field->span_count; i++)
        can = span_is_counted(field, &field->spans[i]);
    return can;
}

static bool count_points(GlBuffer *buffer, Batcher *batcher, Field *field, const Plan *plan,
                         const Pass *pass) {
    const size_t width = (size_t)field->width,
                 size = width * (size_t)field->height * sizeof(GLuint);
    GLuint *counts = field_alloc(field, size);
    if (!counts || !buffer_reserve(batcher->device, buffer, 0, size))
        return false;
    buffer_fill(buffer, size, 0);
    for (size_t next = pass->first_span; next < pass->end_span; batcher->calls++) {
        Batch batch = {.plan = plan, .first_span = next};
        for (; next < pass->end_span && batch.span_count < COUNTED_SPANS; next++)
            batch_extend(&batch, &batcher->resources);
        if (drawing_cancelled(&plan->drawing) ||
            !use_splat_program(batcher, "splat_count.comp", NULL, &batch, batch.features,
                               &field->spreading))
            return false;
        program_storage(batcher->device, "Counts", buffer);
        dispatch_compute(batch.span_count);
    }
    glBindBuffer(GL_COPY_READ_BUFFER, buffer->name);
    glGetBufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)size, counts);
    const double weight = field->item->now.sprites->style.weight;
    field->level_count = 1;
    for (int row = 0; row < field->height; row++, counts += width)
        for (size_t x = 0; x < width; x++)
            field->planes->weights[field_row(field, row) + x] = counts[x] * weight;
    return true;
}

bool accumulate_on_gpu(DensitySums *images, Batcher *batcher, Field *field, const Plan *plan,
                       const Pass *pass) {
    if (can_count(batcher->device, field))
        return count_points(&images->counts, batcher, field, plan, pass) &&
               device_check(batcher->device);
    Sums sums = {.field = field};
    lay_out_levels(&sums);
    return accumulate(images, batcher, &sums, plan, pass) && read_sums(&sums) &&
           device_check(batcher->device);
}
