// `animate`.
#include "server/methods/handlers.h"

static bool start(Sprites *sprites, TweenKey key, Tween tween, const double to[4]) {
    memcpy(tween.to, to, sizeof tween.to);
    return stop_tween(sprites, key, tween.start) && set_tween(sprites, key, &tween);
}

static bool animate_rows(Transaction *txn, const Arg *position, Tween tween) {
    Sprites *sprites = txn->sprites;
    if (!arg_given(position))
        return INVALID(txn->error, "sprites.position: required, so it cannot be nil");
    const Rows *rows = ((const Prepared *)position->prepared)->rows;
    if (rows->count != sprites->count)
        return INVALID(txn->error, "sprites.position: %zu rows, but the object has %zu",
                       rows->count, sprites->count);
    bool tweening = sprites_tween(sprites, TWEEN_ROWS);
    if (!(tweening ? stop_tween(sprites, TWEEN_ROWS, tween.start)
                   : rebase_positions(sprites, select_all(sprites), tween.start, false)) ||
        !restart_positions(sprites, select_all(sprites), tween.start))
        return false;
    rows_zero(sprites, COLUMN_DRIFT);
    memset(sprites->style.acceleration, 0, sizeof sprites->style.acceleration);
    rows_adopt(sprites, COLUMN_TARGET, rows);
    return set_tween(sprites, TWEEN_ROWS, &tween);
}

static bool animate_size(Transaction *txn, const Arg *args, Tween tween) {
    Style *style = &txn->sprites->style;
    bool px = arg_given(&args[STYLE_SIZE_PX]);
    const Arg *size = &args[px ? STYLE_SIZE_PX : STYLE_SIZE];
    if (!check_one_size(&args[STYLE_SIZE], &args[STYLE_SIZE_PX], "style", txn->error))
        return false;
    if (!arg_given(size))
        return INVALID(txn->error, "style.%s: expected a size to animate to, got nil",
                       arg_sent(size) ? "size" : "size_px");
    bool usual_px = !txn->texture || sprites_texts(txn->sprites);
    if (px != (style->size_count ? style->size_px : usual_px))
        return INVALID(txn->error,
                       "style.%s: the object is sized in %s now; animate %s, or set %s first",
                       px ? "size_px" : "size", px ? "world units" : "pixels",
                       px ? "size" : "size_px", px ? "size_px" : "size");
    // Both ends get a width, or a third size, of their own if either has one.
    AnimatedObject now;
    animated_init(&now, (Object){txn->sprites, txn->texture ? txn->texture->texture : NULL},
                  tween.start);
    style->size_count = MAX(style->size_count, size->count);
    bool wide = style->size_count > 1;
    tween.to[1] = size->number[size->count > 1];
    tween.to[0] = size->number[0] * (wide && size->count == 1 ? now.aspect : 1);
    tween.to[2] = size->count > 2 ? size->number[2] : tween.to[0];
    style->size[0] = now.size[wide ? 0 : 1];
    style->size[1] = now.size[1];
    style->size[2] = now.depth;
    style->size_px = px;
    return set_tween(txn->sprites, TWEEN_SIZE, &tween);
}

static bool animate_angle(Sprites *sprites, const Arg *rotation, Tween tween) {
    Selection all = select_all(sprites);
    if (!stop_tween(sprites, TWEEN_ANGLE, tween.start) || !rebase_turns(sprites, all, tween.start))
        return false;
    sprites->style.spin = 0;
    rows_zero(sprites, COLUMN_SPIN);
    if (!sprites->widths[COLUMN_ROTATION]) {
        // Rows that have turned apart all go on from the angle of the first.
        double turn = sprites->widths[COLUMN_TURN] ? 0 : sprites_shared(sprites, COLUMN_TURN);
        if (sprites->count)
            sprites_read(sprites, COLUMN_TURN, 0, 1, &turn);
        sprites->style.rotation += turn;
        rows_fill(sprites, COLUMN_TURN, all, 0);
    }
    return start(sprites, TWEEN_ANGLE, tween, rotation->number);
}

static bool animate_style(Transaction *txn, const Arg *args, Tween tween) {
    Sprites *sprites = txn->sprites;
    bool size = arg_sent(&args[STYLE_SIZE]) || arg_sent(&args[STYLE_SIZE_PX]);
    return (!size || animate_size(txn, args, tween)) &&
           (!arg_sent(&args[STYLE_COLOR]) ||
            start(sprites, TWEEN_COLOR, tween, args[STYLE_COLOR].number)) &&
           (!arg_sent(&args[STYLE_OPACITY]) ||
            start(sprites, TWEEN_OPACITY, tween, args[STYLE_OPACITY].number)) &&
           (!arg_sent(&args[STYLE_ROTATION]) ||
            animate_angle(sprites, &args[STYLE_ROTATION], tween));
}

static bool animate_transform(Transaction *txn, const Arg *args, Tween tween) {
    Sprites *sprites = txn->sprites;
    Transform *transform = &sprites->transform;
    if (arg_sent(&args[TRANSFORM_POSITION])) {
        if (!rebase_transform_position(sprites, tween.start) ||
            !start(sprites, TWEEN_POSITION, tween, args[TRANSFORM_POSITION].number))
            return false;
        memset(transform->drift, 0, sizeof transform->drift);
    }
    if (arg_sent(&args[TRANSFORM_ROTATION])) {
        Arg rotation = args[TRANSFORM_ROTATION];
        if (!rotation_normalize(rotation.number))
            return INVALID(txn->error, "transform.rotation: expected a quaternion with a length");
        if (!rebase_transform_rotation(sprites, tween.start) ||
            !start(sprites, TWEEN_ROTATION, tween, rotation.number))
            return false;
        memset(transform->spin, 0, sizeof transform->spin);
    }
    return !arg_sent(&args[TRANSFORM_SCALE]) ||
           start(sprites, TWEEN_SCALE, tween, args[TRANSFORM_SCALE].number);
}

CHANGE(change_animate) {
    (void)result;
    const Arg *rows = args[EDIT_SPRITES].keys, *style = args[EDIT_STYLE].keys;
    const Arg *position = rows ? &rows[COLUMN_POSITION] : NULL;
    const Arg *transform = args[EDIT_TRANSFORM].keys;
    Node *node = find_node(scene, "id", args[EDIT_ID].text, error);
    Tween tween = {.call = generation_next(),
                   .start = scene->time,
                   .duration = args[EDIT_DURATION].number[0],
                   .loop = (Loop)arg_int(&args[EDIT_LOOP]),
                   .smooth = arg_int(&args[EDIT_EASING]) == EASING_SMOOTH};
    Transaction txn;
    return node && txn_begin(&txn, scene, node, error) &&
           txn_end(&txn, node,
                   (!position || !arg_sent(position) || animate_rows(&txn, position, tween)) &&
                       (!style || animate_style(&txn, style, tween)) &&
                       (!transform || animate_transform(&txn, transform, tween)));
}
