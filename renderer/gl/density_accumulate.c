#include "renderer/gl/density_accumulate.h"

#include "renderer/gl/programs.h"

// A float that adds the weights of so many spans is off by under 0.5%. Each part's sums join the
// whole. Parts are not cut by rows, so that culling rows changes no rounding.
enum { PART_SPANS = 32 };
enum { COUNTED_SPANS = 2048 }; // in one dispatch, so that a cancellation is soon seen

// What brings an object's numbers into the range and the precision of floats.
typedef struct Scaling {
    double origin; // what values are measured from
    int weight_shift, value_shift;
} Scaling;

typedef struct Sums {
    const Field *field;
    Scaling scaling;
    float levels[FIELD_LEVELS][4]; // see splat.vert
    int width, height, channels;   // of the image that holds them
} Sums;

// Of the weights, or of the values.
static Range range_in_view(const Field *field, bool of_values) {
    Range all = {INFINITY, -INFINITY};
    for (const Span *span = field->spans; span < field->spans + field->span_count; span++) {
        const Sprites *sprites = span->item->now.sprites;
        const Column column = of_values ? sprites_value_column(sprites) : COLUMN_WEIGHT;
        Range own = sprites_range(sprites, column, span->first / BLOCK_ROWS, 0);
        all = (Range){MIN(all.min, own.min), MAX(all.max, own.max)};
    }
    return all.min <= all.max ? all : (Range){0, 0};
}

static int shift_for(Range range, double origin) {
    double greatest = MAX(fabs(range.min - origin), fabs(range.max - origin));
    return greatest > 0 ? SCALED_EXPONENT - ilogb(greatest) : 0;
}

static bool weights_differ(const Field *field) {
    bool differ = false;
    for (const Span *span = field->spans; span < field->spans + field->span_count; span++) {
        const Sprites *sprites = span->item->now.sprites;
        differ |= sprites_has(sprites, COLUMN_WEIGHT) ||
                  sprites->style.weight != field->item->now.sprites->style.weight;
    }
    return differ;
}

// Steps to the next spans of one object, up to `most` of them, from a `batch` that is zeroed.
static bool next_batch(Batch *batch, const Batcher *batcher, const Field *field, size_t most) {
    Pass rest = *field->pass, part = {0};
    rest.first_span = MAX(batch->first_span + batch->span_count, rest.first_span);
    rest.end_span = MIN(rest.first_span + most, rest.end_span);
    if (!pass_next_object(field->plan, &rest, &part))
        return false;
    *batch = batch_of(&batcher->resources, field->plan, part.first_span, part.end_span);
    return true;
}

static void lay_out_levels(Sums *sums) {
    const Field *field = sums->field;
    const bool mean = field->mean;
    Range values = mean ? range_in_view(field, true) : (Range){0, 0};
    double origin = CLAMP(0, values.min, values.max);
    sums->scaling =
        (Scaling){origin, shift_for(range_in_view(field, false), 0), shift_for(values, origin)};
    sums->channels = weights_differ(field) || field->categorical ? 4 : mean ? 2 : 1;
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
                              const Batch *batch, const Field *field) {
    GlDevice *device = batcher->device;
    const Spreading spreading = span_spreading(field, &field->plan->spans.items[batch->first_span]);
    if (!resources_use(&batcher->resources, device, first, second, batch, batch->features))
        return false;
    if (device->path > PATH_BASIC)
        program_storage(device, "VisibleCount", &batcher->visible_count);
    program_float(device, "spreading.focal", spreading.focal);
    program_float(device, "spreading.width", spreading.width);
    program_float(device, "spreading.height", spreading.height);
    program_float(device, "spreading.perspective", spreading.perspective);
    program_float(device, "spreading.size_px", spreading.size_px);
    program_float(device, "spreading.shift_x", spreading.shift_x);
    program_float(device, "spreading.shift_y", spreading.shift_y);
    program_int(device, "spreading.glow", spreading.glow);
    program_int(device, "spreading.square", spreading.square);
    program_int(device, "spreading.levelled", spreading.levelled);
    return true;
}

static void set_uniforms(const GlDevice *device, const Sums *sums, const Batch *batch) {
    const Scaling *scaling = &sums->scaling;
    const double shared[2] = {batch_item(batch)->now.sprites->style.weight, scaling->origin};
    program_vectors(device, "levels", sums->levels[0], FIELD_LEVELS);
    program_float(device, "image_width", sums->width);
    program_float(device, "image_height", sums->height);
    program_record(device, "shared_numbers", shared, sizeof shared);
    program_int(device, "weight_shift", (size_t)scaling->weight_shift);
    program_int(device, "value_shift", (size_t)scaling->value_shift);
    program_int(device, "categorical", sums->field->categorical);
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

static bool reserve_sums(GlDevice *device, GlTexture *image, const Sums *sums) {
    GLenum format = sums->channels == 4 ? GL_RGBA32F : sums->channels == 2 ? GL_RG32F : GL_R32F;
    return gl_texture_reserve(device, image, format, sums->width, sums->height);
}

// Adds `part` to `whole`, in so many pixels from a corner.
static bool add_part(DensitySums *images, GlDevice *device, const float place[4]) {
    if (!program_use_fullscreen(device, "density_add.frag"))
        return false;
    add_into(&images->whole, false);
    glViewport((GLint)place[0], (GLint)place[1], (GLsizei)place[2], (GLsizei)place[3]);
    program_texture(device, "sums", &images->part);
    draw_fullscreen();
    return true;
}

static bool accumulate(DensitySums *images, Batcher *batcher, const Sums *sums) {
    GlDevice *device = batcher->device;
    const Field *field = sums->field;
    for (Batch batch = {0}; next_batch(&batch, batcher, field, PART_SPANS);) {
        bool first = batch.first_span == field->pass->first_span, points = true;
        GlTexture *image = first ? &images->whole : &images->part;
        for (size_t i = batch.first_span; i < batch.first_span + batch.span_count; i++)
            points &= span_is_points(field, &field->plan->spans.items[i]);
        batch.features |= points ? FEATURE_POINTS : 0;
        if (drawing_cancelled(&field->plan->drawing) || !reserve_sums(device, image, sums) ||
            !use_splat_program(batcher, "splat.vert", "splat.frag", &batch, field))
            return false;
        set_uniforms(device, sums, &batch);
        add_into(image, true);
        draw_sprites(batcher, &batch, batch.sprites);
        if (!first &&
            !add_part(images, device, (float[]){0, 0, (float)sums->width, (float)sums->height}))
            return false;
    }
    return true;
}

// A texture cannot be read while it is drawn into, so each level goes by way of `part`.
static bool enlarge_levels(DensitySums *images, GlDevice *device, const Sums *sums) {
    for (int level = sums->field->level_count - 1; level > 0; level--) {
        const float *fine = sums->levels[level - 1];
        if (!reserve_sums(device, &images->part, sums) ||
            !program_use_fullscreen(device, "density_enlarge.frag"))
            return false;
        bind_framebuffer(&images->part, NULL);
        glViewport((GLint)fine[0], (GLint)fine[1], (GLsizei)fine[2], (GLsizei)fine[3]);
        program_texture(device, "sums", &images->whole);
        program_vectors(device, "levels", fine, 2);
        draw_fullscreen();
        if (!add_part(images, device, fine))
            return false;
    }
    return true;
}

static bool can_count(const GlDevice *device, const Field *field) {
    size_t size = (size_t)field->width * (size_t)field->height * sizeof(GLuint);
    bool can = device->path > PATH_BASIC && size <= device->max_storage &&
               size / sizeof(GLuint) <= device->max_texels &&
               field->span_count <= UINT32_MAX / BLOCK_ROWS;
    for (size_t i = 0; can && i < field->span_count; i++)
        can = span_is_counted(field, &field->spans[i]);
    return can;
}

static bool count_points(DensitySums *images, Batcher *batcher, const Field *field) {
    GlDevice *device = batcher->device;
    GlBuffer *buffer = &images->counts;
    const size_t size = (size_t)field->width * (size_t)field->height * sizeof(GLuint);
    if (!buffer_reserve(device, buffer, GL_R32UI, size))
        return false;
    buffer_fill(buffer, size, 0);
    for (Batch batch = {0}; next_batch(&batch, batcher, field, COUNTED_SPANS);) {
        if (drawing_cancelled(&field->plan->drawing) ||
            !use_splat_program(batcher, "splat_count.comp", NULL, &batch, field))
            return false;
        program_storage(device, "Counts", buffer);
        dispatch_compute(batch.span_count);
        batcher->calls++;
    }
    const Plane *plane = field->planes;
    if (!gl_texture_reserve(device, &images->whole, GL_R32F, plane->width, plane->height) ||
        !program_use_fullscreen(device, "density_counts.frag"))
        return false;
    const double weight = field->item->now.sprites->style.weight;
    images->per_weight = fabs(weight);
    bind_framebuffer(&images->whole, NULL);
    glViewport(1, 1, field->width, field->height);
    program_buffer_texture(device, "counts", buffer);
    program_int(device, "width", (size_t)field->width);
    program_float(device, "weight_sign", (weight > 0) - (weight < 0));
    draw_fullscreen();
    return true;
}

bool accumulate_on_gpu(DensitySums *images, Batcher *batcher, const Field *field) {
    images->has_lights = weights_differ(field) && !field->categorical;
    if (can_count(batcher->device, field))
        return count_points(images, batcher, field);
    Sums sums = {.field = field};
    lay_out_levels(&sums);
    images->per_weight = ldexp(1, -sums.scaling.weight_shift);
    images->per_value = ldexp(1, -sums.scaling.value_shift);
    images->origin = sums.scaling.origin;
    return accumulate(images, batcher, &sums) && enlarge_levels(images, batcher->device, &sums);
}
