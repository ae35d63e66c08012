#include "server/scene/row_tween_edit.h"

#include "base/color.h"
#include "base/dynamic_array.h"

bool set_tween(Sprites *sprites, TweenKey key, const Tween *tween) {
    if (!tween && !(sprites->tweens && sprites->tweens[key].call))
        return true;
    if (!sprites->tweens || mem_shared(sprites->tweens)) {
        size_t size = TWEEN_COUNT * sizeof(Tween);
        Tween *copy = sprites->tweens ? mem_copy(sprites->tweens, size) : mem_zalloc(size);
        if (!copy)
            return false;
        mem_release(sprites->tweens);
        sprites->tweens = copy;
    }
    ((Tween *)sprites->tweens)[key] = tween ? *tween : (Tween){0};
    return true;
}

// With no targets, the object's Tween counts for nothing.
static void drop_tweens(Sprites *sprites, TweenKey key) {
    rows_adopt(sprites, tween_targets(key), NULL);
    rows_adopt(sprites, tween_timers(key), NULL);
}

void rows_release_column(Sprites *sprites, Column column) {
    TweenKey key = sprites->calls ? column_tween(column) : ROW_TWEEN_COUNT;
    if (key == ROW_TWEEN_COUNT)
        return;
    drop_tweens(sprites, key);
    sprites->implicit &= ~(1U << column);
}

static bool fill_timers(Sprites *sprites, TweenKey key, RowRun run, Timer timer) {
    Timer timers[RUN_ROWS];
    double numbers[RUN_ROWS * 3];
    for (size_t i = 0; i < run.count; i++)
        timers[i] = timer;
    memcpy(numbers, timers, run.count * sizeof *timers);
    return rows_write_run(sprites, tween_timers(key), run, numbers);
}

bool rows_clear_run(Sprites *sprites, TweenKey key, RowRun run) {
    const Column column = tween_targets(key);
    const Chunk *old = sprites_chunk(sprites, column, run.row);
    if (!old && !sprites_tween(sprites, key) && !sprites_chunk(sprites, tween_timers(key), run.row))
        return true;
    Chunk *targets = old ? rows_own(sprites, column, run.row / BLOCK_ROWS, old->type) : NULL;
    if (targets)
        chunk_fill(targets, run.row % BLOCK_ROWS, run.count, sprites_shared(sprites, column));
    return (targets || !old) && fill_timers(sprites, key, run, (Timer){.code = TIMER_NONE});
}

bool rows_clear_tweens(Sprites *sprites, Column column, Selection selection) {
    TweenKey key = sprites->calls ? column_tween(column) : ROW_TWEEN_COUNT;
    if (key == ROW_TWEEN_COUNT || !rows_tween(sprites, key))
        return true;
    if (selects_all(sprites, selection)) {
        drop_tweens(sprites, key);
        return true;
    }
    for (RowRun run = {0}; selection_next(selection, &run);)
        if (!rows_clear_run(sprites, key, run))
            return false;
    return true;
}

// Sets `*chunk` to one that can hold what the run has reached, or to NULL if no row has moved.
static bool own_for_progress(Sprites *sprites, TweenKey key, RowRun run, const double *progress,
                             Chunk **chunk) {
    bool moved = false, between = false;
    for (size_t i = 0; i < run.count; i++) {
        moved |= progress[i] > 0;
        between |= progress[i] > 0 && progress[i] < 1;
    }
    ChunkType type = sprites_chunk(sprites, tween_targets(key), run.row)->type;
    type = between ? MAX(type, CHUNK_F8) : type;
    *chunk = moved ? rows_own(sprites, tween_column(key), run.row / BLOCK_ROWS, type) : NULL;
    return *chunk || !moved;
}

bool rows_store_progress(Sprites *sprites, TweenKey key, RowRun run, const double *progress) {
    Chunk *chunk;
    if (!own_for_progress(sprites, key, run, progress, &chunk))
        return false;
    if (chunk && key == TWEEN_ROW_COLOR) {
        chunk_touch(chunk);
        rows_mix_colors(sprites, run.row, run.count, progress,
                        sprites_colors(sprites, COLUMN_COLOR, run.row));
    } else if (chunk) {
        double values[RUN_ROWS * 3];
        rows_mix(sprites, key, run.row, run.count, progress, values);
        chunk_write(chunk, run.row % BLOCK_ROWS, run.count, values);
    }
    return true;
}

bool rows_set_tweens(Sprites *sprites, TweenKey key, Selection selection, const Rows *targets,
                     const Tween *tween) {
    for (RowRun run = {0}; selection_next(selection, &run);)
        if (!fill_timers(sprites, key, run, timer_of(tween)))
            return false;
    return rows_write(sprites, tween_targets(key), selection, targets);
}

bool rows_reserve_tweens(Sprites *sprites, TweenKey key, Selection selection, const Rows *targets,
                         double time) {
    if (!rows_tween(sprites, key) && !set_tween(sprites, key, NULL))
        return false;
    sprites->widths[tween_targets(key)] = (uint8_t)targets->width;
    if (!rows_reserve(sprites, tween_targets(key), selection, targets))
        return false;
    for (RowRun run = {0}; selection_next(selection, &run);) {
        double progress[RUN_ROWS];
        Chunk *values;
        if (!rows_own(sprites, tween_timers(key), run.row / BLOCK_ROWS, CHUNK_F8) ||
            (rows_progress(sprites, key, time, run.row, run.count, progress) &&
             !own_for_progress(sprites, key, run, progress, &values)))
            return false;
    }
    return true;
}

static Chunk *chunk_repeated(TweenKey key, size_t count, int width, const double *value) {
    const bool color = key == TWEEN_ROW_COLOR;
    const uint32_t packed = color ? color_pack(value) : 0;
    Chunk *chunk = chunk_create(color ? CHUNK_COLOR : CHUNK_F8, width, count);
    for (size_t i = 0, size = chunk ? chunk_row_size(chunk) : 0; chunk && i < count; i++)
        memcpy((char *)chunk->data + i * size, color ? (const void *)&packed : value, size);
    return chunk;
}

// Its whole blocks share one chunk.
Rows *rows_repeated(TweenKey key, size_t count, int width, const double *value) {
    Rows *rows = rows_create(count, width);
    for (size_t i = 0; rows && i < blocks_for(count); i++) {
        size_t length = block_rows(count, i);
        rows->chunks[i] = i && length == BLOCK_ROWS ? mem_retain(rows->chunks[0])
                                                    : chunk_repeated(key, length, width, value);
        if (!rows->chunks[i]) {
            mem_release(rows);
            return NULL;
        }
    }
    return rows;
}

// The style's key that a column other than the position overrides.
static TweenKey style_tween(TweenKey key) {
    return (TweenKey)(key - TWEEN_ROW_SIZE + TWEEN_SIZE);
}

static const double *style_value(const Style *style, TweenKey key) {
    return key == TWEEN_ROW_SIZE      ? style->size
           : key == TWEEN_ROW_COLOR   ? style->color
           : key == TWEEN_ROW_OPACITY ? &style->opacity
                                      : &style->rotation;
}

static bool adopt_repeated(Sprites *sprites, TweenKey key, Column column, const double *value) {
    int width = key == TWEEN_ROW_SIZE ? sprites->style.size_count : 1;
    return rows_take(sprites, column, rows_repeated(key, sprites->count, width, value));
}

bool rows_make_implicit(Sprites *sprites, TweenKey key) {
    const Tween *running = sprites_tween(sprites, style_tween(key));
    const Tween tween = running ? *running : (Tween){0};
    sprites->implicit |= 1U << tween_column(key);
    if (key == TWEEN_ROW_SIZE)
        sprites->sizes_px = sprites->style.size_px;
    return adopt_repeated(sprites, key, tween_column(key), style_value(&sprites->style, key)) &&
           (!running || (adopt_repeated(sprites, key, tween_targets(key), tween.to) &&
                         set_tween(sprites, key, &tween)));
}

static bool fill_implicit(Sprites *sprites, TweenKey key, Selection selection) {
    const Column column = tween_column(key);
    const Tween *tween = sprites_tween(sprites, style_tween(key));
    const double *value = tween ? tween->to : style_value(&sprites->style, key);
    Rows *rows = rows_repeated(key, selection.count, sprites_width(sprites, column), value);
    bool ok = rows && rows_write(sprites, column, selection, rows);
    mem_release(rows);
    return ok;
}

bool rows_restart_tweens(Sprites *sprites, Selection selection) {
    for (TweenKey key = 0; sprites->calls && key < ROW_TWEEN_COUNT; key++) {
        const Column column = tween_column(key);
        if (!rows_clear_tweens(sprites, column, selection) ||
            (sprites_is_implicit(sprites, column) && !fill_implicit(sprites, key, selection)))
            return false;
    }
    return true;
}
