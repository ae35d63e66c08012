// The tweens in a `history`, which are already running. Unlike `animate`, it does not rebase the
// values that they start from.
#include "server/methods/restore_history.h"

#include "server/scene/size_widths.h"

const TweenedKey TWEENED_KEYS[TWEENED_KEY_COUNT] = {
    {TWEEN_SIZE, ANIMATION_STYLE, STYLE_SIZE, 0},
    {TWEEN_SIZE, ANIMATION_STYLE, STYLE_SIZE_PX, 0},
    {TWEEN_COLOR, ANIMATION_STYLE, STYLE_COLOR, 4},
    {TWEEN_OPACITY, ANIMATION_STYLE, STYLE_OPACITY, 1},
    {TWEEN_ANGLE, ANIMATION_STYLE, STYLE_ROTATION, 1},
    {TWEEN_POSITION, ANIMATION_TRANSFORM, TRANSFORM_POSITION, 3},
    {TWEEN_ROTATION, ANIMATION_TRANSFORM, TRANSFORM_ROTATION, 4},
    {TWEEN_SCALE, ANIMATION_TRANSFORM, TRANSFORM_SCALE, 1},
};

#define OF_ANIMATION "history.animations[%d]."

// Returns what is wrong with the value, or NULL.
static const char *read_end(Style *style, const TweenedKey *key, const Arg *value, Tween *tween) {
    if (!arg_given(value))
        return "expected a value to animate to, got nil";
    memcpy(tween->to, value->number, sizeof tween->to);
    if (key->tween == TWEEN_ROTATION && !rotation_normalize(tween->to))
        return "expected a quaternion with a finite length";
    if (key->tween != TWEEN_SIZE)
        return NULL;
    if (value->count != style->size_count || style->size_px != (key->key == STYLE_SIZE_PX))
        return "the style must have the same key, with as many numbers";
    size_widen(tween->to, value->count, value->count, 1);
    size_widen(style->size, value->count, value->count, 1);
    return NULL;
}

static const char TWICE[] = "an earlier animation has this key too";

static const char *history_name(Column column) {
    return history_key((int)column - COLUMN_PUBLIC_COUNT)->name;
}

static bool add_columns(Transaction *txn, int index, unsigned columns, Tween tween) {
    Sprites *sprites = txn->sprites;
    tween.rowless = !sprites->count;
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++) {
        if (!(columns >> key & 1))
            continue;
        if (!rows_tween(sprites, key))
            return INVALID(txn->error, OF_ANIMATION "columns: it needs history.%s", index,
                           history_name(tween_targets(key)));
        if (sprites_tween(sprites, key))
            return INVALID(txn->error, OF_ANIMATION "columns: %s", index, TWICE);
        if (!set_tween(sprites, key, &tween))
            return false;
    }
    return true;
}

static bool add_animation(Transaction *txn, int index, const Arg *args) {
    Sprites *sprites = txn->sprites;
    const Arg *call = &args[ANIMATION_CALL];
    Tween tween = {.call = arg_given(call) ? (uint64_t)call->number[0] : ++sprites->calls,
                   .start = args[ANIMATION_START].number[0],
                   .duration = args[ANIMATION_DURATION].number[0],
                   .loop = (Loop)arg_int(&args[ANIMATION_LOOP]),
                   .smooth = arg_int(&args[ANIMATION_EASING]) == EASING_SMOOTH,
                   .ended = arg_int(&args[ANIMATION_ENDED])};
    if (!add_columns(txn, index, (unsigned)arg_int(&args[ANIMATION_COLUMNS]), tween))
        return false;
    for (const TweenedKey *key = TWEENED_KEYS; key < TWEENED_KEYS + TWEENED_KEY_COUNT; key++) {
        const Arg *map = &args[key->map];
        if (!arg_given(map) || !arg_sent(&map->keys[key->key]))
            continue;
        const char *fault = sprites_tween(sprites, key->tween)
                                ? TWICE
                                : read_end(&sprites->style, key, &map->keys[key->key], &tween);
        const Key *table = &history_key(HISTORY_ANIMATIONS)->keys[key->map];
        if (fault)
            return INVALID(txn->error, OF_ANIMATION "%s.%s: %s", index, table->name,
                           table->keys[key->key].name, fault);
        if (!begin_tween(sprites, key->tween, &tween))
            return false;
    }
    return true;
}

static bool timer_is_valid(Timer timer) {
    if (!(timer.code >= 0 && timer.code < (LAST_CALL + 1) * TIMER_CALL) ||
        timer.code != floor(timer.code))
        return false;
    Tween tween;
    if (!timer_read(timer, &tween))
        return timer.code == 0 || timer.code == TIMER_NONE;
    return tween.loop <= LOOP_PINGPONG && fabs(tween.start) <= 1e300 && tween.duration >= 0 &&
           isfinite(tween.duration);
}

// It also counts their calls.
static bool check_timers(Transaction *txn, TweenKey key) {
    Sprites *sprites = txn->sprites;
    const Column column = tween_timers(key);
    for (size_t row = 0; sprites_has(sprites, column) && row < sprites->count; row++) {
        Timer timer = ((const Timer *)sprites_chunk(sprites, column, row)->data)[row % BLOCK_ROWS];
        if (!timer_is_valid(timer))
            return INVALID(txn->error, "history.%s[%zu]: expected a start, a duration and a code",
                           history_name(column), row);
        sprites->calls = MAX(sprites->calls, (uint64_t)timer.code / TIMER_CALL);
    }
    return true;
}

static bool check_column(Transaction *txn, TweenKey key, bool implicit) {
    Sprites *sprites = txn->sprites;
    const Column column = tween_column(key), targets = tween_targets(key);
    const char *name = column_key(sprites, column);
    if (implicit && (key == TWEEN_ROW_POSITION || !sprites_has(sprites, column)))
        return INVALID(txn->error,
                       "history.implicit: the object has no %s that the style could give", name);
    if (rows_tween(sprites, key) && sprites->widths[targets] != sprites->widths[column])
        return INVALID(txn->error, "history.%s: it needs sprites.%s, with as many numbers a row",
                       history_name(targets), name);
    if (sprites_has(sprites, tween_timers(key)) && !rows_tween(sprites, key))
        return INVALID(txn->error, "history.%s: it needs history.%s",
                       history_name(tween_timers(key)), history_name(targets));
    sprites->implicit |= (unsigned)implicit << column;
    sprites->calls = MAX(sprites->calls, implicit || rows_tween(sprites, key));
    return check_timers(txn, key);
}

bool txn_set_animations(Transaction *txn, const Arg *history) {
    Sprites *sprites = txn->sprites;
    const Arg *animations = &history[HISTORY_ANIMATIONS];
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        if (!check_column(txn, key, arg_int(&history[HISTORY_IMPLICIT]) >> key & 1))
            return false;
    for (int i = 0; i < animations->count; i++) {
        const Arg *call = &animations->entries[i].arg.keys[ANIMATION_CALL];
        sprites->calls = MAX(sprites->calls, arg_given(call) ? (uint64_t)call->number[0] : 0);
    }
    for (int i = 0; i < animations->count; i++)
        if (!add_animation(txn, i, animations->entries[i].arg.keys))
            return false;
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        if (rows_tween(sprites, key) && !sprites_tween(sprites, key) &&
            !sprites_has(sprites, tween_timers(key)))
            return INVALID(txn->error, "history.%s: no timer or animation leads to it",
                           history_name(tween_targets(key)));
    return true;
}
