// `view`.
#include "server/methods/handlers.h"
#include "server/methods/key_codec.h"

static bool prepare_some(Arg *arg, const double *items, size_t count, const Source *source,
                         Error *error) {
    Numbers *numbers = mem_alloc(sizeof *numbers + count * sizeof *items);
    if (numbers) {
        *numbers = (Numbers){count};
        memcpy(numbers->items, items, count * sizeof *items);
    }
    return prepare_block(arg, numbers, source, error);
}

bool read_planes(const Arg *clip, double planes[MOST_PLANES][4], Error *error) {
    size_t count = clip->array.shape[0];
    if (count > MOST_PLANES)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "clip: %zu planes, but the limit is %d", count,
                    MOST_PLANES);
    array_read(&clip->array, 0, 4 * count, (double *)planes);
    for (size_t i = 0; i < count; i++)
        if (is_zero3(planes[i]))
            return INVALID(error, "clip[%zu]: expected a normal with a length, got all zeros", i);
    return true;
}

static bool prepare_clip(Arg *clip, const Source *source, Error *error) {
    double planes[MOST_PLANES][4];
    return read_planes(clip, planes, error) &&
           prepare_some(clip, (double *)planes, 4 * clip->array.shape[0], source, error);
}

// A 2D cell has one edge of no length, for which the normal of the other two stands in.
static bool is_degenerate(const Cell *cell) {
    double units[3][3], normal[3];
    memcpy(units, cell->vectors, sizeof units);
    for (int i = 0; i < 3; i++)
        normalize3(units[i]);
    for (int i = 0; i < 3; i++)
        if (is_zero3(cell->vectors[i]))
            cross3(units[(i + 1) % 3], units[(i + 2) % 3], units[i]);
    cross3(units[0], units[1], normal);
    return !(fabs(dot3(normal, units[2])) > 1e-12);
}

static bool prepare_cell(Arg *arg, const Source *source, Error *error) {
    const Array *vectors = &arg->keys[CELL_VECTORS].array;
    if (vectors->shape[0] != 3)
        return INVALID(error, "cell.vectors: expected 3 vectors, got %zu", vectors->shape[0]);
    Cell cell;
    memcpy(cell.origin, arg->keys[CELL_ORIGIN].number, sizeof cell.origin);
    array_read(vectors, 0, 9, (double *)cell.vectors);
    if (is_degenerate(&cell))
        return INVALID(error, "cell.vectors: they lie in one plane, so the cell is flat; a 2D "
                              "cell has two edges, and zeros for the third");
    return prepare_some(arg, (double *)&cell, sizeof cell / sizeof(double), source, error);
}

static bool prepare_ids(Arg *arg, const Source *source, Error *error) {
    size_t bytes = 0;
    for (int i = 0; i < arg->count; i++)
        bytes += arg->entries[i].name.size;
    StringTable *ids = texts_create((size_t)arg->count, bytes);
    for (int i = 0; ids && i < arg->count; i++)
        texts_add(ids, arg->entries[i].name);
    return prepare_block(arg, ids, source, error);
}

// As view_axis_label() reads them.
static bool prepare_ticks(Arg *arg, const Source *source, Error *error) {
    char labels[3 * (1 + LONGEST_AXIS_LABEL)];
    size_t size = 0;
    for (int key = TICKS_X; key <= TICKS_Z; key++) {
        const Text label = arg_given(&arg->keys[key]) ? arg->keys[key].text : text_of("");
        labels[size++] = (char)label.size;
        if (label.size)
            memcpy(labels + size, label.data, label.size);
        size += label.size;
    }
    return prepare_block(arg, text_copy((Text){labels, size}), source, error);
}

bool prepare_view(Arg *args, const Source *source, Error *error) {
    for (int key = 0; key < VIEW_COUNT && !error->code; key++) {
        Arg *arg = &args[key];
        if (!arg_given(arg))
            continue;
        if (key == VIEW_TICKS)
            prepare_ticks(arg, source, error);
        else if (VIEW_MEMBERS[key].type == MEMBER_TEXT)
            prepare_block(arg, text_copy(arg->text), source, error);
        else if (VIEW_KEYS[key].type == KEY_IDS)
            prepare_ids(arg, source, error);
        else if (key == VIEW_BOX || key == VIEW_LIGHT)
            prepare_some(arg, arg->number, (size_t)arg->count, source, error);
        else if (key == VIEW_CLIP)
            prepare_clip(arg, source, error);
        else if (key == VIEW_CELL)
            prepare_cell(arg, source, error);
    }
    return !error->code;
}

CHANGE(change_view) {
    (void)result, (void)error;
    ViewSettings *view_settings = &scene->settings.view_settings;
    bool had_box = view_settings->has_box;
    for (int key = 0; key < VIEW_COUNT; key++)
        if (arg_sent(&args[key]))
            member_store(view_settings, VIEW_MEMBERS[key], &args[key]);
    view_settings_derive(view_settings);
    // The automatic camera frames a first box afresh, though it may already hold all of it.
    scene->settings.camera_fitted &= had_box || !view_settings->has_box;
    return true;
}
