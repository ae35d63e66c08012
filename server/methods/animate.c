// `animate`.
#include "server/methods/set_columns.h"
#include "server/scene/size_widths.h"

// What a call says of one column.
typedef struct Target {
    const Rows *rows; // one for each row that it animates, or NULL
    const Arg *value; // one for them all, which `rows` overrides, or NULL
    bool px;          // a size is in pixels
} Target;

typedef struct Animation {
    Tween tween;
    Selection *part; // NULL for the whole object
    Selection born;  // the rows that the call adds, which start at their targets
    Target targets[ROW_TWEEN_COUNT];
} Animation;

static bool target_exists(const Target *target) {
    return target->rows || target->value;
}

static int target_width(const Target *target) {
    return MAX(target->rows ? target->rows->width : 1, target->value ? target->value->count : 1);
}

static AnimatedObject animated_now(const Transaction *txn) {
    AnimatedObject now;
    animated_init(&now, (Object){txn->sprites, txn->texture ? txn->texture->texture : NULL},
                  txn->scene->time);
    return now;
}

// The key that was sent, of a size's two. NULL for none.
static const Arg *sent_size(const Arg *size, const Arg *size_px) {
    return arg_given(size_px) || !arg_sent(size) ? (arg_sent(size_px) ? size_px : NULL) : size;
}

static bool check_size(const Transaction *txn, const Arg *size, bool px, const char *map,
                       Target *target) {
    const char *name = px ? "size_px" : "size";
    if (!arg_given(size))
        return INVALID(txn->error, "%s.%s: expected a size to animate to, got nil", map, name);
    target->px = px;
    return px == animated_now(txn).size_px ||
           INVALID(txn->error, "%s.%s: the object is sized in %s now; animate %s, or set %s first",
                   map, name, px ? "world units" : "pixels", px ? "size" : "size_px", name);
}

static bool read_style(const Transaction *txn, const Arg *args, Target *targets) {
    const Arg *size = sent_size(&args[STYLE_SIZE], &args[STYLE_SIZE_PX]);
    targets[TWEEN_ROW_SIZE].value = size;
    targets[TWEEN_ROW_COLOR].value = arg_sent(&args[STYLE_COLOR]) ? &args[STYLE_COLOR] : NULL;
    targets[TWEEN_ROW_OPACITY].value = arg_sent(&args[STYLE_OPACITY]) ? &args[STYLE_OPACITY] : NULL;
    targets[TWEEN_ROW_ROTATION].value =
        arg_sent(&args[STYLE_ROTATION]) ? &args[STYLE_ROTATION] : NULL;
    return !size ||
           (check_one_size(&args[STYLE_SIZE], &args[STYLE_SIZE_PX], "style", txn->error) &&
            check_size(txn, size, size == &args[STYLE_SIZE_PX], "style", &targets[TWEEN_ROW_SIZE]));
}

// For a key of `sprites`. ROW_TWEEN_COUNT if it cannot be animated.
static TweenKey tween_of_key(int key) {
    return column_tween(key == SPRITES_SIZE_PX ? COLUMN_SIZE : (Column)key);
}

static bool read_columns(const Transaction *txn, const Arg *args, Animation *animation) {
    const Arg *columns = args[EDIT_SPRITES].keys;
    const Selection *part = animation->part;
    for (uint64_t sent = args[EDIT_SPRITES].sent; columns && sent;) {
        const int key = next_key(&sent);
        const bool px = key == SPRITES_SIZE_PX;
        const char *name = SPRITES_KEYS[key].name;
        if (tween_of_key(key) == ROW_TWEEN_COUNT && arg_sent(&args[EDIT_DATA]))
            continue;
        if (tween_of_key(key) == ROW_TWEEN_COUNT)
            return INVALID(
                txn->error,
                "sprites.%s: it cannot be animated; update it, or send the key column too", name);
        Target *target = &animation->targets[tween_of_key(key)];
        if (!arg_given(&columns[key]))
            return INVALID(txn->error, "sprites.%s: expected rows to animate to, got nil", name);
        if ((px || key == COLUMN_SIZE) && !check_size(txn, &columns[key], px, "sprites", target))
            return false;
        target->rows = ((const Prepared *)columns[key].prepared)->rows;
        if (part && target->rows->count != part->count)
            return INVALID(txn->error, "%s: %zu of them, but sprites.%s has %zu rows",
                           selector_name(args), part->count, name, target->rows->count);
        if (!part && target->rows->count != txn->sprites->count)
            return INVALID(txn->error, "sprites.%s: %zu rows, but the object has %zu", name,
                           target->rows->count, txn->sprites->count);
    }
    return true;
}

static bool start(Sprites *sprites, TweenKey key, Tween tween, const double to[4]) {
    memcpy(tween.to, to, sizeof tween.to);
    return stop_tween(sprites, key, tween.start) && begin_tween(sprites, key, &tween);
}

// Whether the target is for rows, and not for the style alone.
static bool animates_column(const Sprites *sprites, const Animation *animation, TweenKey key) {
    const Target *target = &animation->targets[key];
    if (!target_exists(target) || (animation->part && !animation->part->count))
        return false;
    return animation->part || target->rows || sprites_has(sprites, tween_column(key)) ||
           (key == TWEEN_ROW_ROTATION && sprites_turn_apart(sprites));
}

// Whether the column exists, and is wide enough.
static bool column_is_ready(const Sprites *sprites, TweenKey key, const Target *target) {
    return sprites->widths[tween_column(key)] >= (key == TWEEN_ROW_SIZE ? target_width(target) : 1);
}

static bool make_column_ready(const Transaction *txn, TweenKey key, const Target *target) {
    Sprites *sprites = txn->sprites;
    const Column column = tween_column(key);
    const bool exists = sprites_has(sprites, column);
    if (key == TWEEN_ROW_SIZE && !column_is_ready(sprites, key, target)) {
        const AnimatedObject now = animated_now(txn);
        bool of_style = !exists || sprites_is_implicit(sprites, column);
        if ((of_style && !style_size_widen(sprites, &now, target_width(target))) ||
            !column_sizes_widen(sprites, target_width(target), now.aspect))
            return false;
    }
    return exists || rows_make_implicit(sprites, key);
}

// As wide as the column, which is ready. NULL when memory runs out.
static Rows *target_rows(const Transaction *txn, const Animation *animation, TweenKey key) {
    const Target *target = &animation->targets[key];
    const int width = sprites_width(txn->sprites, tween_column(key));
    const double aspect = key == TWEEN_ROW_SIZE ? animated_now(txn).aspect : 1;
    if (target->rows || !target->value)
        return target->rows ? sizes_widened(target->rows, width, aspect) : NULL;
    Arg value = *target->value;
    if (key == TWEEN_ROW_SIZE)
        size_widen(value.number, value.count, width, aspect);
    return rows_repeated(key, animation->part ? animation->part->count : txn->sprites->count, width,
                         value.number);
}

static bool start_at_targets(Sprites *sprites, Column column, Selection born, const Rows *targets) {
    for (RowRun run = {0}; selection_next(born, &run);) {
        const size_t block = run.row / BLOCK_ROWS, row = run.row % BLOCK_ROWS;
        Chunk *chunk = rows_own(sprites, column, block, targets->chunks[block]->type);
        if (!chunk)
            return false;
        chunk_copy(chunk, row, targets->chunks[block], row, run.count);
    }
    return !born.count || rows_clear_tweens(sprites, column, born);
}

// All that can fail in a part's rows comes first, so that they may be those of the scene's version.
static bool animate_columns(const Transaction *txn, const Animation *animation) {
    Sprites *sprites = txn->sprites;
    const Selection *part = animation->part;
    Rows *targets[ROW_TWEEN_COUNT] = {0};
    bool ok = true;
    for (TweenKey key = 0; ok && key < ROW_TWEEN_COUNT; key++)
        ok = !animates_column(sprites, animation, key) ||
             (make_column_ready(txn, key, &animation->targets[key]) &&
              (targets[key] = target_rows(txn, animation, key)) &&
              start_at_targets(sprites, tween_column(key), animation->born, targets[key]) &&
              (!part || rows_reserve_tweens(sprites, key, *part, targets[key], txn->scene->time)));
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++) {
        if (!targets[key])
            continue;
        ok = ok && rows_animate(sprites, key, part, targets[key], animation->tween);
        mem_release(targets[key]);
    }
    return ok;
}

static bool animate_size(const Transaction *txn, const Target *target, Tween tween) {
    Sprites *sprites = txn->sprites;
    const AnimatedObject now = animated_now(txn);
    if (target->px !=
        (sprites->style.size_count ? sprites->style.size_px : default_size_is_px(&now)))
        return true; // the unit is the column's, and so is the target
    Arg size = *target->value;
    if (!style_size_widen(sprites, &now, size.count))
        return false;
    size_widen(size.number, size.count, sprites->style.size_count, now.aspect);
    return start(sprites, TWEEN_SIZE, tween, size.number);
}

// Rows that have turned apart have a column by now, and have stopped.
static bool animate_angle(Sprites *sprites, const Arg *rotation, Tween tween) {
    if (!stop_tween(sprites, TWEEN_ANGLE, tween.start))
        return false;
    if (!sprites_has(sprites, COLUMN_ROTATION)) {
        sprites->style.rotation += sprites_shared_turn(sprites, tween.start);
        if (!restart_turns(sprites, select_all(sprites), tween.start))
            return false;
    }
    return start(sprites, TWEEN_ANGLE, tween, rotation->number);
}

static bool animate_style(const Transaction *txn, const Target *targets, Tween tween) {
    const Arg *color = targets[TWEEN_ROW_COLOR].value, *opacity = targets[TWEEN_ROW_OPACITY].value;
    const Arg *rotation = targets[TWEEN_ROW_ROTATION].value;
    Sprites *sprites = txn->sprites;
    return (!targets[TWEEN_ROW_SIZE].value || animate_size(txn, &targets[TWEEN_ROW_SIZE], tween)) &&
           (!color || start(sprites, TWEEN_COLOR, tween, color->number)) &&
           (!opacity || start(sprites, TWEEN_OPACITY, tween, opacity->number)) &&
           (!rotation || animate_angle(sprites, rotation, tween));
}

static bool animate_transform(Transaction *txn, const Arg *args, Tween tween) {
    Sprites *sprites = txn->sprites;
    Arg rotation = args[TRANSFORM_ROTATION];
    if (arg_sent(&rotation) && !rotation_normalize(rotation.number))
        return INVALID(txn->error, "transform.rotation: expected a quaternion with a length");
    const Arg *position = &args[TRANSFORM_POSITION], *scale = &args[TRANSFORM_SCALE];
    return (!arg_sent(position) || (rebase_transform_position(sprites, tween.start) &&
                                    start(sprites, TWEEN_POSITION, tween, position->number))) &&
           (!arg_sent(&rotation) || (rebase_transform_rotation(sprites, tween.start) &&
                                     start(sprites, TWEEN_ROTATION, tween, rotation.number))) &&
           (!arg_sent(scale) || start(sprites, TWEEN_SCALE, tween, scale->number));
}

// How much of an object a call must copy, so as to apply whole or not at all.
typedef enum Copied { COPIED_NOTHING, COPIED_BLOCKS, COPIED_ALL } Copied;

static Copied choose_copy(const Sprites *sprites, const Animation *animation, bool transforms) {
    if (!animation->part || !animation->part->count)
        return COPIED_ALL;
    bool in_place = !mem_shared(sprites) && !transforms;
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++) {
        if (!target_exists(&animation->targets[key]))
            continue;
        if (!column_is_ready(sprites, key, &animation->targets[key]))
            return COPIED_ALL;
        in_place &= rows_tween(sprites, key) && !column_has_rate(sprites, key);
    }
    return in_place ? COPIED_NOTHING : COPIED_BLOCKS;
}

static bool animate_copy(Transaction *txn, const Animation *animation, const Arg *transform) {
    txn->sprites->calls = animation->tween.call;
    return animate_columns(txn, animation) &&
           (animation->part || animate_style(txn, animation->targets, animation->tween)) &&
           (!transform || animate_transform(txn, transform, animation->tween));
}

static bool animate(Transaction *txn, const Animation *animation, const Arg *transform) {
    Node *node = txn->node;
    const Copied copied = choose_copy(node->sprites, animation, transform);
    if (copied == COPIED_NOTHING) {
        if (!animate_columns(txn, animation))
            return NO_MEMORY(txn->error);
        node->sprites->calls = animation->tween.call;
        scene_commit(txn->scene, node, node->sprites, node->texture);
        return true;
    }
    return (copied == COPIED_BLOCKS ? txn_begin_over(txn, animation->part) : txn_begin(txn)) &&
           txn_end(txn, animate_copy(txn, animation, transform));
}

static bool read_targets(const Transaction *txn, const Arg *args, Animation *animation) {
    const Arg *style = args[EDIT_STYLE].keys;
    return read_columns(txn, args, animation) &&
           (!style || read_style(txn, style, animation->targets));
}

// Puts the rows in the order of the keys, and sets the columns that are not targets. An empty
// object takes the targets too.
static bool set_other_columns(Transaction *txn, const Arg *args, const KeyOrder *order) {
    Arg others[EDIT_COUNT] = {[EDIT_SPRITES] = args[EDIT_SPRITES], [EDIT_DATA] = args[EDIT_DATA]};
    for (int key = 0; txn->sprites->count && key < SPRITES_COUNT; key++)
        if (tween_of_key(key) != ROW_TWEEN_COUNT)
            others[EDIT_SPRITES].sent &= ~((uint64_t)1 << key);
    Columns columns;
    return columns_read(&columns, txn->sprites, others, txn->error) &&
           txn_set_columns(txn, &columns, NULL, order);
}

static bool animate_with_data(Transaction *txn, const Arg *args, Animation *animation) {
    if (animation->part)
        return INVALID(txn->error, "data: it is sent whole, so it cannot go with %s",
                       selector_name(args));
    if (!sent_key_column(txn->sprites, args))
        return INVALID(txn->error, "data: it must hold the column that style.key names");
    Columns columns;
    KeyOrder order = {0};
    bool ok = columns_read(&columns, txn->sprites, args, txn->error) &&
              key_order_find(&order, txn, args, &columns) && txn_begin(txn);
    animation->born = key_order_born(&order);
    ok = ok && txn_end(txn, set_other_columns(txn, args, &order) && txn_check_keys(txn) &&
                                read_targets(txn, args, animation) &&
                                animate_copy(txn, animation, args[EDIT_TRANSFORM].keys));
    key_order_finish(&order);
    return ok;
}

CHANGE(change_animate) {
    (void)result;
    Node *node = find_node(scene, "id", args[EDIT_ID].text, error);
    if (!node)
        return false;
    const Arg *indices = &args[EDIT_INDICES];
    Selection part = {0, arg_given(indices) ? indices->array.shape[0] : 0, indices->prepared};
    Animation animation = {.tween = {.call = node->sprites->calls + 1,
                                     .start = scene->time,
                                     .duration = args[EDIT_DURATION].number[0],
                                     .loop = (Loop)arg_int(&args[EDIT_LOOP]),
                                     .smooth = arg_int(&args[EDIT_EASING]) == EASING_SMOOTH},
                           .part = arg_given(indices) ? &part : NULL};
    Transaction txn = txn_of(scene, node, error);
    if (animation.part && !check_indices(indices, node->sprites->count, error))
        return false;
    if (!ends_reserve(&scene->ends))
        return NO_MEMORY(error);
    if (arg_sent(&args[EDIT_DATA]) ? !animate_with_data(&txn, args, &animation)
                                   : !read_targets(&txn, args, &animation) ||
                                         !animate(&txn, &animation, args[EDIT_TRANSFORM].keys))
        return false;
    ends_expect(&scene->ends, &node->end, tween_end(&animation.tween));
    return true;
}
