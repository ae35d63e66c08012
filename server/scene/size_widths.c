#include "server/scene/size_widths.h"

#include "base/dynamic_array.h"
#include "server/scene/row_tween_edit.h"

void size_widen(double size[3], int width, int wider, double aspect) {
    if (width == 1) {
        size[1] = size[0];
        size[0] *= wider > 1 ? aspect : 1;
    }
    if (width < 3)
        size[2] = size[0];
}

static Chunk *chunk_widened(const Chunk *narrow, int width, double aspect) {
    Chunk *wide = chunk_create(CHUNK_F8, width, narrow->rows);
    for (size_t row = 0; wide && row < wide->rows; row++) {
        double size[3] = {0};
        chunk_read(narrow, row, 1, size);
        size_widen(size, narrow->width, width, aspect);
        memcpy((double *)wide->data + row * wide->width, size, chunk_row_size(wide));
    }
    return wide;
}

Rows *sizes_widened(const Rows *sizes, int width, double aspect) {
    if (sizes->width >= width)
        return mem_retain(sizes);
    Rows *rows = rows_create(sizes->count, width);
    for (size_t i = 0; rows && i < blocks_for(rows->count); i++)
        if (sizes->chunks[i] &&
            !(rows->chunks[i] = chunk_widened(sizes->chunks[i], width, aspect))) {
            mem_release(rows);
            return NULL;
        }
    return rows;
}

bool style_size_widen(Sprites *sprites, const AnimatedObject *now, int width) {
    Style *style = &sprites->style;
    if (!style->size_count) {
        style->size[0] = now->size[1];
        style->size_px = default_size_is_px(now);
        style->size_count = 1;
    }
    const int narrow = style->size_count;
    style->size_count = MAX(narrow, width);
    size_widen(style->size, narrow, style->size_count, now->aspect);
    if (narrow >= width || !sprites_tween(sprites, TWEEN_SIZE))
        return true;
    Tween tween = sprites->tweens[TWEEN_SIZE];
    size_widen(tween.to, narrow, width, now->aspect);
    return set_tween(sprites, TWEEN_SIZE, &tween);
}

static bool widen_column(Sprites *sprites, Column column, int width, double aspect) {
    if (!sprites_has(sprites, column) || sprites->widths[column] >= width)
        return true;
    Rows *narrow = rows_of(sprites, column);
    bool ok = narrow && rows_take(sprites, column, sizes_widened(narrow, width, aspect));
    mem_release(narrow);
    return ok;
}

bool column_sizes_widen(Sprites *sprites, int width, double aspect) {
    return widen_column(sprites, COLUMN_SIZE, width, aspect) &&
           widen_column(sprites, COLUMN_SIZE_TARGET, width, aspect);
}
