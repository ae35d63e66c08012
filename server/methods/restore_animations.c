// `history.animations`: tweens that are already running. Unlike `animate`, it does not rebase the
// values that they start from.
#include "server/methods/restore_history.h"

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

static void stop_rate(Sprites *sprites, TweenKey key) {
    if (key == TWEEN_ROWS) {
        rows_zero(sprites, COLUMN_DRIFT);
        rows_adopt(sprites, COLUMN_GAINED, NULL);
        memset(sprites->style.acceleration, 0, sizeof sprites->style.acceleration);
    } else if (key == TWEEN_ANGLE) {
        sprites->style.spin = 0;
    } else if (key == TWEEN_POSITION) {
        memset(sprites->transform.drift, 0, sizeof sprites->transform.drift);
    } else if (key == TWEEN_ROTATION) {
        memset(sprites->transform.spin, 0, sizeof sprites->transform.spin);
    }
}

// Fills in the sizes that were left out, as `animate` does.
static void complete_size(double size[3], int count) {
    size[1] = size[count > 1];
    size[2] = size[count > 2 ? 2 : 0];
}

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
    complete_size(tween->to, value->count);
    complete_size(style->size, value->count);
    return NULL;
}

static bool add_tween(Sprites *sprites, TweenKey key, const Tween *tween, unsigned *keys) {
    stop_rate(sprites, key);
    *keys |= 1U << key;
    return set_tween(sprites, key, tween);
}

// `keys` gets a bit for each tween.
static bool add_animation(Transaction *txn, int index, const Arg *args, unsigned *keys) {
    static const char TWICE[] = "an earlier animation has this key too";
    Sprites *sprites = txn->sprites;
    Tween tween = {.call = generation_next(),
                   .start = args[ANIMATION_START].number[0],
                   .duration = args[ANIMATION_DURATION].number[0],
                   .loop = (Loop)arg_int(&args[ANIMATION_LOOP]),
                   .smooth = arg_int(&args[ANIMATION_EASING]) == EASING_SMOOTH};
    if (arg_int(&args[ANIMATION_TARGET])) {
        if (!sprites->widths[COLUMN_TARGET] || sprites_tween(sprites, TWEEN_ROWS))
            return INVALID(txn->error, OF_ANIMATION "target: %s", index,
                           sprites->widths[COLUMN_TARGET] ? TWICE : "it needs history.target");
        if (!add_tween(sprites, TWEEN_ROWS, &tween, keys))
            return false;
    }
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
        if (!add_tween(sprites, key->tween, &tween, keys))
            return false;
    }
    return true;
}

bool txn_set_animations(Transaction *txn, const Arg *animations, unsigned *ended) {
    for (int i = 0; i < animations->count; i++) {
        const Arg *args = animations->entries[i].arg.keys;
        unsigned keys = 0;
        if (!add_animation(txn, i, args, &keys))
            return false;
        *ended |= arg_int(&args[ANIMATION_ENDED]) ? keys : 0;
    }
    return !txn->sprites->widths[COLUMN_TARGET] || sprites_tween(txn->sprites, TWEEN_ROWS) ||
           INVALID(txn->error, "history.target: no animation has `target`");
}
