#include "server/viewport/restyle.h"

#include "server/scene/data_columns.h"
#include "server/scene/derived_data.h"
#include "server/scene/row_tween_edit.h"
#include "server/scene/where_builder.h"

const char *const OWN_COLUMNS[OWN_COLUMN_COUNT] = {"x", "y", "z", "value"};

// `width` of each row's numbers, from `first` on, times a factor. NULL when memory runs out.
static Chunk *scaled_part(const Chunk *from, int first, int width, double factor) {
    Chunk *chunk = chunk_create(from->type == CHUNK_F4 ? CHUNK_F4 : CHUNK_F8, width, from->rows);
    for (size_t row = 0; chunk && row < from->rows; row += RUN_ROWS) {
        const size_t count = run_length(row, from->rows);
        double numbers[RUN_ROWS * MOST_WIDTH];
        chunk_read(from, row, count, numbers);
        for (size_t i = 0; i < count; i++)
            for (int j = 0; j < width; j++)
                numbers[i * (size_t)width + (size_t)j] =
                    numbers[i * from->width + (size_t)(first + j)] * factor;
        chunk_write(chunk, row, count, numbers);
    }
    return chunk;
}

// If this is the name of one of OWN_COLUMNS and of no data, makes it a data column.
static bool add_own_column(Sprites *sprites, Text name, Error *error) {
    int own = 0;
    while (own < OWN_COLUMN_COUNT && !text_is(name, OWN_COLUMNS[own]))
        own++;
    if (own == OWN_COLUMN_COUNT || sprites_find_data(sprites, name) ||
        (own == OWN_VALUE && !sprites_has(sprites, COLUMN_VALUE)))
        return true;
    if (sprites->data_count == MOST_DATA)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "%s: the object has %d columns of data already",
                    OWN_COLUMNS[own], MOST_DATA);
    const Column column = data_add(sprites, name);
    sprites->derived.look_columns += column != 0;
    for (size_t block = 0; column && block < blocks_for(sprites->count); block++) {
        Chunk *from =
            *sprites_slot(sprites, own == OWN_VALUE ? COLUMN_VALUE : COLUMN_POSITION, block);
        if (!from || !(*sprites_slot(sprites, column, block) =
                           own == OWN_VALUE ? mem_retain(from) : scaled_part(from, own, 1, 1)))
            return NO_MEMORY(error);
    }
    return column || NO_MEMORY(error);
}

static bool scale_column(Sprites *sprites, Column column, double factor) {
    for (size_t block = 0; sprites_has(sprites, column) && block < blocks_for(sprites->count);
         block++) {
        Chunk **slot = sprites_slot(sprites, column, block), *old = *slot;
        if (old)
            *slot = scaled_part(old, 0, old->width, factor);
        mem_release(old);
        if (old && !*slot)
            return false;
    }
    return true;
}

static bool scale_sizes(Sprites *sprites, Object object, double factor) {
    Style *style = &sprites->style;
    if (!style->size_count && !sprites_has(sprites, COLUMN_SIZE) &&
        !sprites_are_vertices(sprites)) {
        AnimatedObject now;
        animated_init(&now, object, 0);
        style->size_count = 1;
        style->size[0] = now.size[1];
        style->size_px = now.size_px;
    }
    scale3(style->size, factor, style->size);
    sprites->links.size *= factor;
    if (sprites_tween(sprites, TWEEN_SIZE)) {
        Tween tween = *sprites_tween(sprites, TWEEN_SIZE);
        scale3(tween.to, factor, tween.to);
        if (!set_tween(sprites, TWEEN_SIZE, &tween))
            return false;
    }
    return scale_column(sprites, COLUMN_SIZE, factor) &&
           scale_column(sprites, COLUMN_SIZE_TARGET, factor);
}

static void drop_colors(Style *style) {
    mem_release(style->colors);
    style->colors = NULL;
}

// The scene's range and scale were chosen for another quantity, and so was a list of colours unless
// both are of numbers.
static void recolor(Sprites *sprites, const Text *name) {
    Style *style = &sprites->style;
    if (name && style->color_by && text_equal(*name, *style->color_by))
        return;
    const DataColumn *column =
        name ? sprites_data_column(sprites, sprites_find_data(sprites, *name)) : NULL;
    if (sprites->derived.palette || (column && column->texts))
        drop_colors(style);
    mem_release(style->color_by);
    style->color_by = mem_retain(name);
    style->has_range = false;
    style->norm = style->blend == BLEND_DENSITY && !name ? style->norm : NORM_LINEAR;
    if (name)
        return;
    rows_release_column(sprites, COLUMN_COLOR);
    rows_adopt(sprites, COLUMN_COLOR, NULL);
    rows_adopt(sprites, COLUMN_VALUE, NULL);
}

static bool set_scale(Style *style, const ObjectLook *changes, Error *error) {
    if (changes->colormap != AS_IN_SCENE) {
        drop_colors(style);
        style->colormap = changes->colormap;
    }
    style->norm = changes->norm == AS_IN_SCENE ? style->norm : changes->norm;
    if (changes->has_range)
        memcpy(style->range, changes->range, sizeof style->range);
    const bool fits = style->norm != NORM_LOG || (style->range[0] > 0 && style->range[1] > 0);
    style->has_range = changes->has_range || (style->has_range && fits);
    return fits || !changes->has_range ||
           INVALID(error, "range: on a log scale, both ends must be above 0, got [%g, %g]",
                   style->range[0], style->range[1]);
}

static bool add_tests(Sprites *sprites, const Where *where, Error *error) {
    for (size_t i = 0; i < where->count; i++)
        if (!add_own_column(sprites, where_clause_name(where, i), error))
            return false;
    const Where *joined = where_join(sprites->style.where, where);
    mem_release(sprites->style.where);
    sprites->style.where = joined;
    return joined || NO_MEMORY(error);
}

static bool restyle(Sprites *sprites, Object object, const ObjectLook *changes, Error *error) {
    if ((changes->where && !add_tests(sprites, changes->where, error)) ||
        (changes->color_by && !add_own_column(sprites, *changes->color_by, error)))
        return false;
    if (changes->recolors)
        recolor(sprites, changes->color_by);
    if (!set_scale(&sprites->style, changes, error) ||
        !(changes->scale == 1 || scale_sizes(sprites, object, changes->scale) ||
          NO_MEMORY(error)) ||
        !sprites_derive(sprites, object.sprites, error))
        return false;
    sprites_update_stats(sprites);
    return changes->norm != NORM_LOG || sprites->stats.has_values || !sprites->count ||
           !sprites_have_values(sprites) ||
           INVALID(error, "norm: a log scale needs numbers above 0, and there are none");
}

const Sprites *restyled(Object object, const ObjectLook *changes, Error *error) {
    Sprites *sprites = sprites_copy(object.sprites);
    if (sprites ? restyle(sprites, object, changes, error) : NO_MEMORY(error))
        return sprites;
    mem_release(sprites);
    return NULL;
}
