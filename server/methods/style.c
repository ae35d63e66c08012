// Moves `style` and `transform` between their keys and their fields, in both directions.
#include "server/methods/style.h"

#include "server/methods/handlers.h"
#include "server/methods/key_codec.h"
#include "server/scene/trails.h"

void sprites_set_defaults(Sprites *sprites) {
    members_store_defaults(&sprites->style, STYLE_MEMBERS, STYLE_KEYS);
    members_store_defaults(&sprites->transform, TRANSFORM_MEMBERS, TRANSFORM_KEYS);
    members_store_defaults(&sprites->links, LINKS_MEMBERS, LINKS_KEYS);
    sprites->links.size = LINKS_KEYS[LINKS_SIZE_PX].fallback[0];
    sprites->links.size_px = true;
}

// clang-format off
#define IF_MAY_FAIL(id, name, traits, ...) | (uint64_t)(((traits) & MAY_FAIL) != 0) << (id)
#define IF_MEMBER_MAY_FAIL(id, name, type, member, extent, traits, ...) \
    IF_MAY_FAIL(id, name, (traits) | (MEMBER_TYPE(((Style *)0)->member) >= MEMBER_TEXT) * MAY_FAIL, )

bool style_may_fail(const Arg *style) {
    return style->sent & (0 STYLE_TABLE(IF_MEMBER_MAY_FAIL, IF_MAY_FAIL));
}
// clang-format on

bool check_one_size(const Arg *size, const Arg *size_px, const char *path, Error *error) {
    return !arg_given(size) || !arg_given(size_px) ||
           INVALID(error, "%s.size_px: expected size or size_px, got both", path);
}

// Nil under the name that is not in use sets nothing.
static bool sets_size(const Style *style, const Arg *args) {
    return arg_given(&args[STYLE_SIZE]) || arg_given(&args[STYLE_SIZE_PX]) ||
           arg_sent(&args[style->size_px ? STYLE_SIZE_PX : STYLE_SIZE]);
}

static bool set_size(Sprites *sprites, const Arg *args) {
    Style *style = &sprites->style;
    bool px = arg_given(&args[STYLE_SIZE_PX]);
    const Arg *size = &args[px ? STYLE_SIZE_PX : STYLE_SIZE];
    if (!sets_size(style, args))
        return true;
    style->size_px = px;
    style->size_count = arg_given(size) ? size->count : 0;
    memcpy(style->size, size->number, sizeof style->size);
    return set_tween(sprites, TWEEN_SIZE, NULL);
}

// The one that the object will have.
static Asset *texture_after(const Transaction *txn, const Arg *id) {
    if (!arg_sent(id))
        return txn->texture;
    return arg_given(id) ? scene_find_asset(txn->scene, ASSET_TEXTURE, id->text) : NULL;
}

static bool check_asset(const Transaction *txn, AssetKind kind, const Arg *id) {
    return !arg_given(id) || scene_find_asset(txn->scene, kind, id->text) ||
           FAIL(txn->error, ERROR_NOT_FOUND, "style.%s: there is no %s \"%s\"", ASSET_NAMES[kind],
                ASSET_NAMES[kind], text_show(id->text).text);
}

static bool check_assets(const Transaction *txn, const Arg *args) {
    if (!check_asset(txn, ASSET_TEXTURE, &args[STYLE_TEXTURE]) ||
        !check_asset(txn, ASSET_MESH, &args[STYLE_MESH]))
        return false;
    const Asset *named = texture_after(txn, &args[STYLE_TEXTURE]);
    const List *sequence = args[STYLE_SEQUENCE].prepared;
    for (size_t i = 0; sequence && named && i < sequence->count; i++)
        if (sequence->items[i] >= (uint32_t)named->texture->frame_count)
            return INVALID(txn->error, "style.sequence: frame %u, but the texture has %d frames",
                           sequence->items[i], named->texture->frame_count);
    return true;
}

static bool check_range(const Style *style, const Arg *args, Error *error) {
    const Arg *norm = &args[STYLE_NORM], *given = &args[STYLE_RANGE];
    if (!arg_sent(norm) && !arg_sent(given))
        return true;
    bool log = (arg_sent(norm) ? arg_int(norm) : style->norm) == NORM_LOG;
    bool ranged = arg_sent(given) ? arg_given(given) : style->has_range;
    const double *range = arg_sent(given) ? given->number : style->range;
    return !log || !ranged || (range[0] > 0 && range[1] > 0) ||
           INVALID(error, "style.range: with norm \"log\", both ends must be above 0, got [%g, %g]",
                   range[0], range[1]);
}

bool txn_check_style(const Transaction *txn, const Arg *map) {
    const Arg *args = map->keys;
    if (!args)
        return true;
    const double *repeat = args[STYLE_REPEAT].number;
    double images = arg_given(&args[STYLE_REPEAT]) ? repeat[0] * repeat[1] * repeat[2] : 1;
    if (images > LIMIT_IMAGES)
        return FAIL(txn->error, ERROR_LIMIT_EXCEEDED,
                    "style.repeat: %.0f images, but the limit is %d", images, LIMIT_IMAGES);
    return check_one_size(&args[STYLE_SIZE], &args[STYLE_SIZE_PX], "style", txn->error) &&
           check_assets(txn, args) && check_range(&txn->sprites->style, args, txn->error);
}

bool style_touches_rows(const Arg *style) {
    const Arg *args = style->keys;
    return args && (arg_sent(&args[STYLE_SPIN]) || arg_sent(&args[STYLE_ACCELERATION]) ||
                    arg_sent(&args[STYLE_ROTATION]) || arg_sent(&args[STYLE_FRAME]) ||
                    arg_sent(&args[STYLE_FPS]));
}

// Whatever a key is about to change stops where it is.
static bool rebase_style(const Transaction *txn, const Arg *args, double time) {
    Sprites *sprites = txn->sprites;
    const Texture *texture = txn->texture ? txn->texture->texture : NULL;
    bool spin = arg_sent(&args[STYLE_SPIN]);
    double fps = arg_sent(&args[STYLE_FPS]) ? args[STYLE_FPS].number[0] : sprites->style.fps;
    bool loop = arg_sent(&args[STYLE_LOOP]) ? arg_int(&args[STYLE_LOOP]) : sprites->style.loop;
    return (!arg_sent(&args[STYLE_COLOR]) || set_tween(sprites, TWEEN_COLOR, NULL)) &&
           (!arg_sent(&args[STYLE_OPACITY]) || set_tween(sprites, TWEEN_OPACITY, NULL)) &&
           ((!spin && !arg_sent(&args[STYLE_ROTATION])) ||
            stop_tween(sprites, TWEEN_ANGLE, time)) &&
           rebase_frames(sprites, texture, fps, loop, time) &&
           (!spin || (stop_row_tweens(sprites, TWEEN_ROW_ROTATION, select_all(sprites), time) &&
                      rebase_turns(sprites, select_all(sprites), time))) &&
           (!arg_sent(&args[STYLE_ACCELERATION]) ||
            (stop_row_tweens(sprites, TWEEN_ROW_POSITION, select_all(sprites), time) &&
             rebase_positions(sprites, select_all(sprites), time, true)));
}

// A new value in the style takes over from what `animate` did to single rows.
static void drop_implicit(Sprites *sprites, const Arg *args) {
    const bool sent[ROW_TWEEN_COUNT] = {[TWEEN_ROW_SIZE] = sets_size(&sprites->style, args),
                                        [TWEEN_ROW_COLOR] = arg_sent(&args[STYLE_COLOR]),
                                        [TWEEN_ROW_OPACITY] = arg_sent(&args[STYLE_OPACITY]),
                                        [TWEEN_ROW_ROTATION] = arg_sent(&args[STYLE_ROTATION])};
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        if (sent[key] && sprites_is_implicit(sprites, tween_column(key))) {
            rows_release_column(sprites, tween_column(key));
            rows_adopt(sprites, tween_column(key), NULL);
        }
}

bool txn_set_style(Transaction *txn, const Arg *map) {
    const Arg *args = map->keys;
    Sprites *sprites = txn->sprites;
    double time = txn->scene->time;
    if (!args)
        return true;
    if (sprites->implicit)
        drop_implicit(sprites, args);
    if (!rebase_style(txn, args, time) || !set_size(sprites, args))
        return false;
    members_store(&sprites->style, STYLE_MEMBERS, map);
    txn->texture = texture_after(txn, &args[STYLE_TEXTURE]);
    if (arg_sent(&args[STYLE_MESH])) {
        const Text *id = sprites->style.mesh;
        sprites_set_mesh(sprites, id ? scene_find_asset(txn->scene, ASSET_MESH, *id)->mesh : NULL);
    }
    if (arg_sent(&args[STYLE_TRAIL]) && !trail_shorten(sprites))
        return false;
    if (arg_sent(&args[STYLE_LIFETIME]))
        sprites->all_live_until = -INFINITY;
    if (arg_sent(&args[STYLE_COLORMAP]))
        sprites->style.colormap = sprites->style.colors ? 0 : arg_int(&args[STYLE_COLORMAP]);
    if (arg_sent(&args[STYLE_RANGE]))
        sprites->style.has_range = arg_given(&args[STYLE_RANGE]);
    bool turned = arg_sent(&args[STYLE_ROTATION]) && !sprites->widths[COLUMN_ROTATION];
    bool framed = arg_sent(&args[STYLE_FRAME]) && !sprites->widths[COLUMN_FRAME];
    return (!turned || restart_turns(sprites, select_all(sprites), time)) &&
           (!framed || restart_frames(sprites, select_all(sprites), time));
}

bool rotation_normalize(double quaternion[4]) {
    return fabs(hypot(length3(quaternion), quaternion[3]) - 1) < 1e-12 ||
           quaternion_normalize(quaternion);
}

bool txn_check_transform(const Transaction *txn, const Arg *map) {
    if (!map->keys || !arg_given(&map->keys[TRANSFORM_ROTATION]))
        return true;
    Arg rotation = map->keys[TRANSFORM_ROTATION];
    return rotation_normalize(rotation.number) ||
           INVALID(txn->error, "transform.rotation: expected a quaternion with a finite length");
}

bool txn_set_transform(Transaction *txn, const Arg *map) {
    const Arg *args = map->keys;
    Sprites *sprites = txn->sprites;
    double time = txn->scene->time;
    if (!args)
        return true;
    bool moves = arg_sent(&args[TRANSFORM_POSITION]) || arg_sent(&args[TRANSFORM_DRIFT]);
    bool turns = arg_sent(&args[TRANSFORM_ROTATION]) || arg_sent(&args[TRANSFORM_SPIN]);
    if ((moves && !rebase_transform_position(sprites, time)) ||
        (turns && !rebase_transform_rotation(sprites, time)) ||
        (arg_sent(&args[TRANSFORM_SCALE]) && !set_tween(sprites, TWEEN_SCALE, NULL)))
        return false;
    members_store(&sprites->transform, TRANSFORM_MEMBERS, map);
    if (arg_given(&args[TRANSFORM_ROTATION]))
        rotation_normalize(sprites->transform.rotation);
    return true;
}

static void write_list(MsgpackWriter *writer, const List *list, bool colors) {
    write_array(writer, (list->count - 1) / list->stride + 1);
    for (size_t i = 0; i < list->count; i += list->stride) {
        if (colors)
            write_color(writer, list->items[i]);
        else
            write_int(writer, list->items[i]);
    }
}

static void write_colormap(MsgpackWriter *writer, const List *colormap) {
    if (colormap->given_extremes) {
        write_map(writer, 1 + (size_t)__builtin_popcount(colormap->given_extremes));
        for (Extreme extreme = 0; extreme < EXTREME_COUNT; extreme++)
            if (colormap->given_extremes >> extreme & 1)
                write_color(write_key(writer, COLORMAP_KEYS[1 + extreme].name),
                            colormap->extremes[extreme]);
        write_key(writer, COLORMAP_KEYS[0].name);
    }
    write_list(writer, colormap, true);
}

void write_style_key(MsgpackWriter *writer, const Style *style, int key, const Text *texture) {
    bool size = style->size_count && key == (style->size_px ? STYLE_SIZE_PX : STYLE_SIZE);
    if (size && style->size_count > 1)
        write_numbers(writer, style->size, (size_t)style->size_count);
    else if (size)
        write_number(writer, style->size[0]);
    else if (key == STYLE_RANGE && !style->has_range)
        write_nil(writer);
    else if (key == STYLE_COLORMAP && style->colors)
        write_colormap(writer, style->colors);
    else if (key == STYLE_COLORMAP)
        write_string(writer, STYLE_KEYS[key].choices[style->colormap]);
    else if (key == STYLE_SEQUENCE && style->sequence)
        write_list(writer, style->sequence, false);
    else if (key == STYLE_TEXTURE && texture)
        write_text(writer, *texture);
    else if (key == STYLE_TEXT && style->text)
        write_text(writer, texts_at(style->text, 0));
    else if (key == STYLE_WHERE && style->where)
        write_where(writer, style->where);
    else
        member_write(writer, style, STYLE_MEMBERS[key], &STYLE_KEYS[key]);
}

void write_style(MsgpackWriter *writer, const AnimatedObject *now, const Text *texture) {
    const Sprites *sprites = now->sprites;
    Style present = sprites->style;
    memcpy(present.color, now->color, sizeof now->color);
    present.opacity = animated_style_opacity(now);
    present.rotation = now->angle;
    if (!sprites->widths[COLUMN_ROTATION] && !sprites_turn_apart(sprites))
        present.rotation += sprites_shared_turn(sprites, now->time);
    present.has_range = sprites_have_range(sprites);
    sprites_value_range(sprites, present.range);
    if (!present.size_count && !sprites_are_vertices(sprites) &&
        (!texture || sprites_texts(sprites) || sprites_show_mesh(sprites))) {
        present.size_count = 1;
        present.size_px = !sprites_show_mesh(sprites);
    }
    present.size[0] = now->size[present.size_count == 1];
    present.size[1] = now->size[1];
    present.size[2] = now->depth;
    write_map(writer, STYLE_COUNT);
    for (int key = 0; key < STYLE_COUNT; key++)
        write_style_key(write_key(writer, STYLE_KEYS[key].name), &present, key, texture);
}

void write_transform(MsgpackWriter *writer, const AnimatedObject *now) {
    Transform present = now->sprites->transform;
    memcpy(present.position, now->position, sizeof now->position);
    memcpy(present.rotation, now->rotation, sizeof now->rotation);
    present.scale = now->scale;
    write_map(writer, TRANSFORM_COUNT);
    for (int key = 0; key < TRANSFORM_COUNT; key++)
        member_write(write_key(writer, TRANSFORM_KEYS[key].name), &present, TRANSFORM_MEMBERS[key],
                     &TRANSFORM_KEYS[key]);
}
