// `create`, `update` and `append`.
#include "server/methods/families.h"

// A call's columns, by Column. `size` and `size_px` have become one.
typedef struct Columns {
    const Rows *rows[COLUMN_PUBLIC_COUNT];
    bool dropped[COLUMN_PUBLIC_COUNT];
    const char *names[COLUMN_PUBLIC_COUNT];
    bool sizes_px, any;
    size_t count;
} Columns;

static bool sent(const Columns *columns, Column column) {
    return columns->rows[column] || columns->dropped[column];
}

static bool read_columns(const Sprites *sprites, const Arg *args, Columns *columns, Error *error) {
    const char *first = NULL;
    *columns = (Columns){.sizes_px = sprites->sizes_px};
    for (int key = 0; args && key < SPRITES_COUNT; key++) {
        Column column = COLUMN_OF_KEY[key];
        const Rows *rows = args[key].prepared;
        if (!rows) {
            if (arg_sent(&args[key]) && key == key_of_column(sprites, column))
                columns->dropped[column] = true;
            continue;
        }
        if (first && rows->count != columns->count)
            return INVALID(error, "sprites.%s: %zu rows, but %s has %zu", SPRITES_KEYS[key].name,
                           rows->count, first, columns->count);
        first = first ? first : SPRITES_KEYS[key].name;
        columns->rows[column] = rows;
        columns->names[column] = SPRITES_KEYS[key].name;
        columns->count = rows->count;
        columns->any = true;
        columns->sizes_px = column == COLUMN_SIZE ? key == SPRITES_SIZE_PX : columns->sizes_px;
    }
    return !columns->dropped[COLUMN_POSITION] ||
           INVALID(error, "sprites.position: required, so it cannot be nil");
}

static const char *column_name(const Sprites *sprites, Column column) {
    return SPRITES_KEYS[key_of_column(sprites, column)].name;
}

// For writing into columns that exist.
static bool check_fit(const Sprites *sprites, const Columns *columns, Error *error) {
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++) {
        const Rows *rows = columns->rows[column];
        if (!rows)
            continue;
        if (!sprites->widths[column] ||
            (column == COLUMN_SIZE && columns->sizes_px != sprites->sizes_px))
            return INVALID(error, "sprites.%s: the object has no such column; send it whole first",
                           columns->names[column]);
        if (rows->width != sprites->widths[column])
            return INVALID(error, "sprites.%s: %d numbers a row, but the object's column has %d",
                           columns->names[column], rows->width, sprites->widths[column]);
    }
    return true;
}

static bool write_columns(Sprites *sprites, const Columns *columns, Selection selection) {
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (columns->rows[column] && !rows_write(sprites, column, selection, columns->rows[column]))
            return false;
    return true;
}

static bool resize(Sprites *sprites, const Columns *columns, Error *error) {
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++) {
        if (sprites->count && columns->count && sprites->widths[column] && !sent(columns, column))
            return INVALID(error,
                           "sprites.%s: the object goes from %zu rows to %zu, so this column must "
                           "be sent too, or set to nil",
                           column_name(sprites, column), sprites->count, columns->count);
        rows_adopt(sprites, column, NULL);
    }
    mem_release(sprites->queue);
    sprites->queue = NULL;
    sprites->oldest = 0;
    return rows_resize(sprites, columns->count);
}

static bool replace_columns(Sprites *sprites, const Columns *columns, Error *error) {
    if (columns->any && columns->count != sprites->count) {
        int column = 0;
        while (!columns->rows[column])
            column++;
        if (column != COLUMN_POSITION)
            return INVALID(error, "sprites.%s: %zu rows, but position has %zu",
                           columns->names[column], columns->count, sprites->count);
        if (!resize(sprites, columns, error))
            return false;
    }
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (sent(columns, column))
            rows_adopt(sprites, column, columns->rows[column]);
    sprites->sizes_px = columns->sizes_px;
    return true;
}

// Sets whole columns when `part` is NULL, with all that follows for the rows' motion.
static bool set_columns(Draft *draft, const Columns *columns, const Selection *part) {
    Sprites *sprites = draft->sprites;
    double time = draft->scene->time;
    size_t before = sprites->count;
    Selection selection = part ? *part : select_all(sprites);
    bool placed = sent(columns, COLUMN_POSITION), moves = placed || sent(columns, COLUMN_DRIFT);
    if (moves && !(placed && !part ? set_tween(sprites, TWEEN_ROWS, NULL)
                                   : hold_tween(sprites, TWEEN_ROWS, time)))
        return false;
    if ((moves && !placed && !hold_positions(sprites, selection, time, false)) ||
        (sent(columns, COLUMN_SPIN) &&
         !(hold_tween(sprites, TWEEN_ANGLE, time) && hold_turns(sprites, selection, time))) ||
        !(part ? write_columns(sprites, columns, selection)
               : replace_columns(sprites, columns, draft->error)))
        return false;
    selection = part ? *part : select_all(sprites);
    return (!moves || restart_positions(sprites, selection, time)) &&
           (!sent(columns, COLUMN_ROTATION) || restart_turns(sprites, selection, time)) &&
           (!sent(columns, COLUMN_FRAME) || rows_fill(sprites, COLUMN_FRAMED, selection, time)) &&
           (sprites->count <= before ||
            restart_rows(sprites, (Selection){before, sprites->count - before, NULL}, time));
}

static bool edit(Draft *draft, const Arg *args, const Columns *columns, const Selection *part) {
    return set_columns(draft, columns, part) && draft_set_style(draft, args[EDIT_STYLE].keys) &&
           draft_set_transform(draft, args[EDIT_TRANSFORM].keys);
}

static bool check_position(const Columns *columns, Error *error) {
    return columns->rows[COLUMN_POSITION] ||
           INVALID(error, "sprites.position: required, but missing");
}

CHANGE(change_create) {
    (void)result;
    Draft draft = {scene, sprites_create(), NULL, error};
    if (!draft.sprites)
        return NO_MEMORY(error);
    Columns columns;
    sprites_set_defaults(draft.sprites);
    draft.sprites->id = text_copy(args[EDIT_ID].text);
    if (!draft.sprites->id ||
        !read_columns(draft.sprites, args[EDIT_SPRITES].keys, &columns, error) ||
        !check_position(&columns, error) || !edit(&draft, args, &columns, NULL))
        return draft_end(&draft, NULL, false);
    return scene_add(scene, draft.sprites, draft.texture) || NO_MEMORY(error);
}

static bool select_part(const Sprites *sprites, const Arg *args, const Columns *columns,
                        Selection *part, Error *error) {
    const Arg *offset = &args[EDIT_OFFSET], *indices = &args[EDIT_INDICES];
    if (arg_given(offset) && arg_given(indices))
        return INVALID(error, "indices: expected offset or indices, got both");
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (columns->dropped[column])
            return INVALID(error, "sprites.%s: nil drops a whole column, so it cannot go with %s",
                           column_name(sprites, column), arg_given(offset) ? "offset" : "indices");
    if (arg_given(offset) && offset->number[0] + (double)columns->count > (double)sprites->count)
        return INVALID(error, "offset: %zu rows from %.15g on, but the object has %zu",
                       columns->count, offset->number[0], sprites->count);
    if (arg_given(indices) && columns->any && indices->array.shape[0] != columns->count)
        return INVALID(error, "indices: %zu of them, but the columns have %zu rows",
                       indices->array.shape[0], columns->count);
    *part = (Selection){(size_t)offset->number[0], columns->count, indices->prepared};
    return (!arg_given(indices) || check_indices(indices, sprites->count, error)) &&
           check_fit(sprites, columns, error);
}

// Some rows of a large object can change without a copy when no frame holds it and nothing but
// their values is touched.
static bool can_write_in_place(const Sprites *sprites, const Arg *args, const Columns *columns) {
    bool timed = sent(columns, COLUMN_ROTATION) || sent(columns, COLUMN_SPIN) ||
                 sent(columns, COLUMN_FRAME) || sent(columns, COLUMN_DRIFT) ||
                 (sent(columns, COLUMN_POSITION) &&
                  (sprites_drift(sprites) || sprites_tween(sprites, TWEEN_ROWS)));
    return !timed && !args[EDIT_STYLE].keys && !args[EDIT_TRANSFORM].keys && !mem_shared(sprites);
}

static bool write_in_place(Scene *scene, Node *node, const Columns *columns, Selection part) {
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (columns->rows[column] &&
            !rows_reserve(node->sprites, column, part, columns->rows[column]))
            return false;
    write_columns(node->sprites, columns, part);
    scene_commit(scene, node, node->sprites, node->texture);
    return true;
}

CHANGE(change_update) {
    (void)result;
    Node *node = find_node(scene, "id", args[EDIT_ID].text, error);
    bool partial = arg_given(&args[EDIT_OFFSET]) || arg_given(&args[EDIT_INDICES]);
    Columns columns;
    Selection part;
    if (!node || !read_columns(node->sprites, args[EDIT_SPRITES].keys, &columns, error) ||
        (partial && !select_part(node->sprites, args, &columns, &part, error)))
        return false;
    if (partial && !columns.count) // with no rows, it takes over from no animation
        columns = (Columns){0};
    if (partial && can_write_in_place(node->sprites, args, &columns))
        return write_in_place(scene, node, &columns, part) || NO_MEMORY(error);
    Draft draft;
    return draft_begin(&draft, scene, node, error) &&
           draft_end(&draft, node, edit(&draft, args, &columns, partial ? &part : NULL));
}

static bool remove_expired(Sprites *sprites, double time) {
    uint8_t *doomed = mem_alloc(sprites->count);
    Instant now;
    instant_init(&now, (Object){sprites, NULL}, time);
    for (Run run = {0}; doomed && selection_next(select_all(sprites), &run);) {
        double lives[RUN_ROWS];
        instant_lives(&now, run.row, run.count, lives);
        for (size_t i = 0; i < run.count; i++)
            doomed[run.row + i] = lives[i] <= 0;
    }
    bool ok = doomed && (!memchr(doomed, 1, sprites->count) ||
                         (hold_tween(sprites, TWEEN_ROWS, time) && rows_remove(sprites, doomed)));
    mem_release(doomed);
    return ok;
}

// An empty object takes the columns that it is given; any other must get the ones that it has.
static bool match_columns(Sprites *sprites, const Columns *columns, Error *error) {
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++) {
        const Rows *rows = columns->rows[column];
        if (!sprites->count)
            sprites->widths[column] = rows ? (uint8_t)rows->width : 0;
        else if (sprites->widths[column] && !rows && columns->count)
            return INVALID(error, "sprites.%s: missing, but the object has this column",
                           column_name(sprites, column));
    }
    if (!sprites->count)
        sprites->sizes_px = columns->sizes_px;
    return check_fit(sprites, columns, error);
}

static bool append(Sprites *sprites, const Columns *columns, double time, Error *error) {
    double capacity = sprites->style.capacity;
    if (!match_columns(sprites, columns, error) ||
        (columns->count && !hold_tween(sprites, TWEEN_ROWS, time)) ||
        (isinf(capacity) && sprites_expire(sprites) && !remove_expired(sprites, time)))
        return false;
    Selection selection = {sprites->count, columns->count, NULL};
    size_t fresh = (size_t)CLAMP(capacity - (double)sprites->count, 0, (double)columns->count);
    size_t *rows = fresh < columns->count ? mem_alloc(columns->count * sizeof *rows) : NULL;
    bool ok = (rows || fresh == columns->count) && rows_extend(sprites, fresh);
    for (size_t i = 0; ok && rows && i < columns->count; i++)
        rows[i] = i < fresh ? selection.first + i : rows_take_oldest(sprites);
    selection.indices = rows;
    ok = ok && write_columns(sprites, columns, selection) && restart_rows(sprites, selection, time);
    mem_release(rows);
    return ok;
}

CHANGE(change_append) {
    (void)result;
    Node *node = find_node(scene, "id", args[EDIT_ID].text, error);
    Columns columns;
    Draft draft;
    return node && read_columns(node->sprites, args[EDIT_SPRITES].keys, &columns, error) &&
           check_position(&columns, error) && draft_begin(&draft, scene, node, error) &&
           draft_end(&draft, node, append(draft.sprites, &columns, scene->time, error));
}
