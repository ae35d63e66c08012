// Moves `style` and `transform` between their keys and their fields, in both directions.
#include "server/methods/style.h"

#include "server/methods/families.h"

// Where a key's plain value lives: `count` doubles, or an int when that is 0.
typedef struct Field {
    size_t offset; // in Sprites; 0 for a key with rules of its own
    int count;
} Field;

// Versions of clang-format disagree about these.
// clang-format off
#define DOUBLES(member) {offsetof(Sprites, member), sizeof(((Sprites *)0)->member) / sizeof(double)}
#define INT(member) {offsetof(Sprites, member), 0}
// clang-format on

static const Field STYLE_FIELDS[STYLE_COUNT] = {
    [STYLE_COLOR] = DOUBLES(style.color),
    [STYLE_OPACITY] = DOUBLES(style.opacity),
    [STYLE_ROTATION] = DOUBLES(style.rotation),
    [STYLE_SPIN] = DOUBLES(style.spin),
    [STYLE_ANCHOR] = DOUBLES(style.anchor),
    [STYLE_RANGE] = DOUBLES(style.range),
    [STYLE_SHAPE] = INT(style.shape),
    [STYLE_FILL] = INT(style.fill),
    [STYLE_FRAME] = DOUBLES(style.frame),
    [STYLE_FPS] = DOUBLES(style.fps),
    [STYLE_LOOP] = INT(style.loop),
    [STYLE_BILLBOARD] = INT(style.billboard),
    [STYLE_AXIS] = DOUBLES(style.axis),
    [STYLE_BLEND] = INT(style.blend),
    [STYLE_LAYER] = INT(style.layer),
    [STYLE_SPACE] = INT(style.space),
    [STYLE_PICK] = INT(style.pick),
    [STYLE_VISIBLE] = INT(style.visible),
    [STYLE_ACCELERATION] = DOUBLES(style.acceleration),
    [STYLE_LIFETIME] = DOUBLES(style.lifetime),
    [STYLE_FADE] = INT(style.fade),
    [STYLE_CAPACITY] = DOUBLES(style.capacity),
};

static const Field TRANSFORM_FIELDS[TRANSFORM_COUNT] = {
    DOUBLES(transform.position), DOUBLES(transform.rotation), DOUBLES(transform.scale),
    DOUBLES(transform.drift),    DOUBLES(transform.spin),
};

// With no `args`, every field takes its default.
static void store(Sprites *sprites, const Field *fields, const Key *keys, const Arg *args) {
    for (size_t i = 0; keys[i].name; i++) {
        if (!fields[i].offset || (args && !arg_sent(&args[i])))
            continue;
        const double *value = args ? args[i].number : keys[i].fallback;
        char *field = (char *)sprites + fields[i].offset;
        if (fields[i].count)
            memcpy(field, value, (size_t)fields[i].count * sizeof(double));
        else
            memcpy(field, &(int){(int)*value}, sizeof(int));
    }
}

void sprites_set_defaults(Sprites *sprites) {
    store(sprites, STYLE_FIELDS, STYLE_KEYS, NULL);
    store(sprites, TRANSFORM_FIELDS, TRANSFORM_KEYS, NULL);
}

bool check_one_size(const Arg *size, const Arg *size_px, const char *path, Error *error) {
    return !arg_given(size) || !arg_given(size_px) ||
           INVALID(error, "%s.size_px: expected size or size_px, got both", path);
}

static bool set_size(Sprites *sprites, const Arg *args) {
    Style *style = &sprites->style;
    bool px = arg_given(&args[STYLE_SIZE_PX]);
    const Arg *size = &args[px ? STYLE_SIZE_PX : STYLE_SIZE];
    if (!arg_given(size) && !arg_sent(&args[style->size_px ? STYLE_SIZE_PX : STYLE_SIZE]))
        return true;
    style->size_px = px;
    style->size_count = arg_given(size) ? size->count : 0;
    memcpy(style->size, size->number, sizeof style->size);
    return set_tween(sprites, TWEEN_SIZE, NULL);
}

static void set_list(const List **list, const Arg *arg) {
    if (!arg_sent(arg))
        return;
    mem_release(*list);
    *list = mem_retain(arg->prepared);
}

static bool set_texture(Draft *draft, const Arg *args) {
    const Arg *id = &args[STYLE_TEXTURE];
    if (arg_sent(id))
        draft->texture = arg_given(id) ? scene_find_texture(draft->scene, id->text) : NULL;
    if (arg_given(id) && !draft->texture)
        return FAIL(draft->error, ERROR_NOT_FOUND, "style.texture: there is no texture \"%s\"",
                    text_show(id->text).text);
    const List *sequence = args[STYLE_SEQUENCE].prepared;
    for (size_t i = 0; sequence && draft->texture && i < sequence->count; i++)
        if (sequence->items[i] >= (uint32_t)draft->texture->texture->frame_count)
            return INVALID(draft->error, "style.sequence: frame %u, but the texture has %d frames",
                           sequence->items[i], draft->texture->texture->frame_count);
    return true;
}

// Whatever a key is about to change stops where it is.
static bool hold_style(Sprites *sprites, const Arg *args, double time) {
    bool spin = arg_sent(&args[STYLE_SPIN]);
    return (!arg_sent(&args[STYLE_COLOR]) || set_tween(sprites, TWEEN_COLOR, NULL)) &&
           (!arg_sent(&args[STYLE_OPACITY]) || set_tween(sprites, TWEEN_OPACITY, NULL)) &&
           ((!spin && !arg_sent(&args[STYLE_ROTATION])) ||
            hold_tween(sprites, TWEEN_ANGLE, time)) &&
           (!spin || hold_turns(sprites, select_all(sprites), time)) &&
           (!arg_sent(&args[STYLE_ACCELERATION]) ||
            (hold_tween(sprites, TWEEN_ROWS, time) &&
             hold_positions(sprites, select_all(sprites), time, true)));
}

bool draft_set_style(Draft *draft, const Arg *args) {
    Sprites *sprites = draft->sprites;
    double time = draft->scene->time;
    if (!args)
        return true;
    if (arg_given(&args[STYLE_AXIS]) && is_zero3(args[STYLE_AXIS].number))
        return INVALID(draft->error, "style.axis: expected a direction, got [0, 0, 0]");
    if (!check_one_size(&args[STYLE_SIZE], &args[STYLE_SIZE_PX], "style", draft->error) ||
        !set_texture(draft, args) || !hold_style(sprites, args, time) || !set_size(sprites, args))
        return false;
    store(sprites, STYLE_FIELDS, STYLE_KEYS, args);
    set_list(&sprites->style.sequence, &args[STYLE_SEQUENCE]);
    set_list(&sprites->style.colors, &args[STYLE_COLORMAP]);
    if (arg_sent(&args[STYLE_COLORMAP]))
        sprites->style.colormap = sprites->style.colors ? 0 : arg_int(&args[STYLE_COLORMAP]);
    if (arg_sent(&args[STYLE_RANGE]))
        sprites->style.has_range = arg_given(&args[STYLE_RANGE]);
    bool turned = arg_sent(&args[STYLE_ROTATION]) && !sprites->widths[COLUMN_ROTATION];
    bool framed = arg_sent(&args[STYLE_FRAME]) && !sprites->widths[COLUMN_FRAME];
    return (!turned || restart_turns(sprites, select_all(sprites), time)) &&
           (!framed || rows_fill(sprites, COLUMN_FRAMED, select_all(sprites), time));
}

bool draft_set_transform(Draft *draft, const Arg *args) {
    Sprites *sprites = draft->sprites;
    double time = draft->scene->time;
    if (!args)
        return true;
    bool moves = arg_sent(&args[TRANSFORM_POSITION]) || arg_sent(&args[TRANSFORM_DRIFT]);
    bool turns = arg_sent(&args[TRANSFORM_ROTATION]) || arg_sent(&args[TRANSFORM_SPIN]);
    if ((moves && !hold_transform_position(sprites, time)) ||
        (turns && !hold_transform_rotation(sprites, time)) ||
        (arg_sent(&args[TRANSFORM_SCALE]) && !set_tween(sprites, TWEEN_SCALE, NULL)))
        return false;
    store(sprites, TRANSFORM_FIELDS, TRANSFORM_KEYS, args);
    return !arg_given(&args[TRANSFORM_ROTATION]) ||
           quaternion_normalize(sprites->transform.rotation) ||
           INVALID(draft->error, "transform.rotation: expected a quaternion with a length");
}

static void write_field(Writer *writer, const Sprites *sprites, Field field, const Key *key) {
    const char *at = (const char *)sprites + field.offset;
    double values[4] = {0};
    int integer = 0;
    memcpy(field.count ? (void *)values : &integer, at,
           field.count ? (size_t)field.count * sizeof(double) : sizeof integer);
    if (key->type == KEY_CHOICE)
        write_string(writer, key->choices[integer]);
    else if (key->type == KEY_BOOL)
        write_bool(writer, integer);
    else if (field.count > 1)
        write_numbers(writer, values, (size_t)field.count);
    else if (isinf(values[0]))
        write_nil(writer);
    else if (key->whole && values[0] < 0x1p62)
        write_int(writer, field.count ? (int64_t)values[0] : integer);
    else
        write_number(writer, values[0]);
}

static void write_list(Writer *writer, const List *list, bool colors) {
    write_array(writer, (list->count - 1) / list->stride + 1);
    for (size_t i = 0; i < list->count; i += list->stride) {
        if (colors)
            write_color(writer, list->items[i]);
        else
            write_int(writer, list->items[i]);
    }
}

static void write_style_key(Writer *writer, const Instant *now, const Sprites *present, int key,
                            const Text *texture) {
    const Style *style = &present->style;
    bool size = style->size_count && key == (style->size_px ? STYLE_SIZE_PX : STYLE_SIZE);
    bool ranged = style->has_range || present->widths[COLUMN_VALUE];
    if (STYLE_FIELDS[key].offset && (key != STYLE_RANGE || ranged))
        write_field(writer, present, STYLE_FIELDS[key], &STYLE_KEYS[key]);
    else if (size && style->size_count == 2)
        write_numbers(writer, now->size, 2);
    else if (size || (key == STYLE_SIZE_PX && !style->size_count && !texture))
        write_number(writer, now->size[1]);
    else if (key == STYLE_COLORMAP && style->colors)
        write_list(writer, style->colors, true);
    else if (key == STYLE_COLORMAP)
        write_string(writer, STYLE_KEYS[key].choices[style->colormap]);
    else if (key == STYLE_SEQUENCE && style->sequence)
        write_list(writer, style->sequence, false);
    else if (key == STYLE_TEXTURE && texture)
        write_text(writer, *texture);
    else
        write_nil(writer);
}

void write_style(Writer *writer, const Instant *now, const Text *texture) {
    Sprites present = *now->sprites;
    memcpy(present.style.color, now->color, sizeof now->color);
    present.style.opacity = now->opacity;
    present.style.rotation = now->angle;
    if (!present.widths[COLUMN_ROTATION] && !sprites_turn_apart(&present))
        present.style.rotation += sprites_shared_turn(&present, now->time);
    sprites_value_range(now->sprites, present.style.range);
    write_map(writer, STYLE_COUNT);
    for (int key = 0; key < STYLE_COUNT; key++)
        write_style_key(write_key(writer, STYLE_KEYS[key].name), now, &present, key, texture);
}

void write_transform(Writer *writer, const Instant *now) {
    Sprites present = *now->sprites;
    memcpy(present.transform.position, now->position, sizeof now->position);
    memcpy(present.transform.rotation, now->rotation, sizeof now->rotation);
    present.transform.scale = now->scale;
    write_map(writer, TRANSFORM_COUNT);
    for (int key = 0; key < TRANSFORM_COUNT; key++)
        write_field(write_key(writer, TRANSFORM_KEYS[key].name), &present, TRANSFORM_FIELDS[key],
                    &TRANSFORM_KEYS[key]);
}
