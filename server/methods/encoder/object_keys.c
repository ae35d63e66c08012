#include "server/methods/encoder/object_keys.h"

#include "server/methods/elements.h"
#include "server/methods/key_codec.h"
#include "server/methods/restore_history.h"
#include "server/methods/style.h"

static bool is_default(const void *holder, Member member, const Key *key) {
    if (member_is_block(member))
        return !*member_block(holder, member);
    for (int i = 0; member.type != MEMBER_NONE && i < member_count(member); i++) {
        double number = member_number(holder, member, i);
        if (number != key->fallback[i] || signbit(number) != signbit(key->fallback[i]))
            return false;
    }
    return true;
}

static bool style_has(const Style *style, int key, const Text *texture) {
    if (key == STYLE_SIZE || key == STYLE_SIZE_PX)
        return style->size_count && style->size_px == (key == STYLE_SIZE_PX);
    if (key == STYLE_RANGE)
        return style->has_range;
    return !is_default(style, STYLE_MEMBERS[key], &STYLE_KEYS[key]) ||
           (key == STYLE_TEXTURE && texture) || (key == STYLE_COLORMAP && style->colormap);
}

void add_style(OpenMap args, const Sprites *sprites, const Text *texture) {
    Style style = sprites->style;
    make_finite(style.size, 3);
    make_finite(&style.rotation, 1);
    style.opacity = CLAMP(style.opacity, 0, 1); // a tween's rounding may have passed an end
    OpenMap map = map_add_map(args, EDIT_STYLE);
    for (int key = 0; key < STYLE_COUNT; key++)
        if (style_has(&style, key, texture))
            write_style_key(map_add(map, key), &style, key, texture);
}

void add_transform(OpenMap args, const Sprites *sprites) {
    Transform transform = sprites->transform;
    make_finite(transform.position, 3);
    make_finite(&transform.scale, 1);
    OpenMap map = map_add_map(args, EDIT_TRANSFORM);
    for (int key = 0; key < TRANSFORM_COUNT; key++)
        if (!is_default(&transform, TRANSFORM_MEMBERS[key], &TRANSFORM_KEYS[key]))
            member_write(map_add(map, key), &transform, TRANSFORM_MEMBERS[key],
                         &TRANSFORM_KEYS[key]);
}

static bool links_have(const Links *links, int key) {
    if (key == LINKS_PAIRS)
        return links->strip;
    if (key == LINKS_COLOR)
        return links->has_color;
    if (key == LINKS_SIZE)
        return !links->size_px;
    if (key == LINKS_SIZE_PX)
        return links->size_px && links->size != LINKS_KEYS[key].fallback[0];
    return !is_default(links, LINKS_MEMBERS[key], &LINKS_KEYS[key]);
}

static bool faces_have(const Faces *faces, int key) {
    return key == FACES_EDGES ? faces->has_edges
                              : !is_default(faces, FACES_MEMBERS[key], &FACES_KEYS[key]);
}

void add_element_keys(OpenMap map, const Sprites *sprites, int table) {
    for (int key = 0; map.keys[key].name; key++)
        if (table == TABLE_LINKS ? links_have(&sprites->links, key)
                                 : faces_have(&sprites->faces, key))
            write_elements_key(map_add(map, key), sprites, table, key);
}

// Where the tweens of one call end, for the keys of `style` or of `transform`.
static void add_ends(OpenMap animation, int which, const Sprites *sprites, uint64_t call) {
    OpenMap map = map_add_map(animation, which);
    for (const TweenedKey *key = TWEENED_KEYS; key < TWEENED_KEYS + TWEENED_KEY_COUNT; key++) {
        Tween tween = sprites->tweens[key->tween];
        if (key->map != which || tween.call != call ||
            (!key->width && !style_has(&sprites->style, key->key, NULL)))
            continue;
        size_t width = (size_t)(key->width ? key->width : sprites->style.size_count);
        make_finite(tween.to, width);
        if (width == 1)
            write_number(map_add(map, key->key), tween.to[0]);
        else
            write_numbers(map_add(map, key->key), tween.to, width);
    }
}

// Whether it is the first of the tweens that one `animate` began.
static bool leads_call(const Sprites *sprites, int key) {
    const Tween *tween = sprites_tween(sprites, key);
    for (int earlier = 0; tween && earlier < key; earlier++)
        if (sprites_tween(sprites, earlier) && sprites->tweens[earlier].call == tween->call)
            return false;
    return tween;
}

// Whether the end of this call is still to be reported, as far as the object's tweens tell.
static bool awaits_end(const Sprites *sprites, uint64_t call) {
    for (TweenKey key = 0; key < TWEEN_COUNT; key++) {
        const Tween *tween = sprites_tween(sprites, key);
        if (tween && tween->call == call && !tween->ended &&
            (key >= ROW_TWEEN_COUNT || sprites->count || tween->rowless))
            return true;
    }
    return false;
}

// `keys` has a bit for each of TWEENED_COLUMNS.
static void add_column_names(OpenMap map, int key, unsigned keys) {
    if (keys)
        write_array(map_add(map, key), (size_t)__builtin_popcount(keys));
    for (; keys; keys &= keys - 1)
        write_string(map.writer, map.keys[key].choices[__builtin_ctz(keys)]);
}

static void add_animation(OpenMap animation, const Sprites *sprites, const Tween *tween) {
    unsigned columns = 0;
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        columns |=
            (unsigned)(sprites_tween(sprites, key) && sprites->tweens[key].call == tween->call)
            << key;
    write_number(map_add(animation, ANIMATION_START), tween->start);
    write_number(map_add(animation, ANIMATION_DURATION), tween->duration);
    map_add_choice(animation, ANIMATION_LOOP, tween->loop);
    map_add_choice(animation, ANIMATION_EASING, tween->smooth ? EASING_SMOOTH : EASING_LINEAR);
    write_int(map_add(animation, ANIMATION_CALL), (int64_t)tween->call);
    write_bool(map_add(animation, ANIMATION_ENDED), !awaits_end(sprites, tween->call));
    add_column_names(animation, ANIMATION_COLUMNS, columns);
    add_ends(animation, ANIMATION_STYLE, sprites, tween->call);
    add_ends(animation, ANIMATION_TRANSFORM, sprites, tween->call);
}

void add_animations(OpenMap history, const ObjectState *object) {
    const Sprites *sprites = object->object.sprites;
    unsigned implicit = 0;
    for (TweenKey key = 0; key < ROW_TWEEN_COUNT; key++)
        implicit |= (unsigned)sprites_is_implicit(sprites, tween_column(key)) << key;
    add_column_names(history, HISTORY_IMPLICIT, implicit);
    size_t count = 0;
    for (int key = 0; key < TWEEN_COUNT; key++)
        count += leads_call(sprites, key);
    if (count)
        write_array(map_add(history, HISTORY_ANIMATIONS), count);
    for (int key = 0; key < TWEEN_COUNT; key++)
        if (leads_call(sprites, key))
            add_animation(map_open(history.writer, history.keys[HISTORY_ANIMATIONS].keys), sprites,
                          &sprites->tweens[key]);
}
