#include "server/ui/inspect/selection_csv.h"

#include "server/methods/write_row_data.h"
#include "server/scene/colliders.h"

#include <stdio.h>

typedef DYN_ARRAY(Text) Names;

static void put(MsgpackWriter *bytes, Text text) {
    write_raw(bytes, text.data, text.size);
}

static void put_quoted(MsgpackWriter *bytes, Text text) {
    const bool is_formula = text.size && *text.data && strchr("=+-@\t\r", *text.data);
    put(bytes, text_of(is_formula ? "\"'" : "\""));
    for (size_t i = 0; i < text.size; i++)
        write_raw(bytes, text.data[i] == '"' ? "\"\"" : text.data + i, text.data[i] == '"' ? 2 : 1);
    put(bytes, text_of("\""));
}

static void put_field(MsgpackWriter *bytes, Text text, bool quoted) {
    put(bytes, text_of(","));
    (quoted ? put_quoted : put)(bytes, text);
}

static bool has_name(const Names *names, Text name) {
    for (size_t i = 0; i < names->count; i++)
        if (text_equal(names->items[i], name))
            return true;
    return false;
}

// Those of all the objects, each once.
static bool list_names(Names *names, const SelectedNow *selected) {
    for (size_t i = 0; i < selected->count; i++) {
        const Sprites *sprites = selected->objects[i].object.sprites;
        for (int column = 0; column < sprites->data_count; column++)
            if (!has_name(names, *sprites->data[column].name) &&
                !DYN_ARRAY_PUSH(names, *sprites->data[column].name))
                return false;
    }
    return true;
}

static void put_row(MsgpackWriter *bytes, const AnimatedObject *now, size_t row, bool has_values,
                    const Names *names) {
    const Sprites *sprites = now->sprites;
    double position[3];
    NumberText room;
    if (!row_world_position(now, row, position))
        return;
    put_quoted(bytes, *sprites->id);
    snprintf(room.text, sizeof room.text, "%zu", row);
    put_field(bytes, text_of(room.text), false);
    for (int axis = 0; axis < 3; axis++)
        put_field(bytes, text_of(row_position_text(sprites, row, position, axis).text), false);
    room = sprites_has(sprites, COLUMN_VALUE) ? row_value_text(sprites, row) : (NumberText){""};
    if (has_values)
        put_field(bytes, text_of(room.text), false);
    for (size_t i = 0; i < names->count; i++) {
        const DataColumn *column =
            sprites_data_column(sprites, sprites_find_data(sprites, names->items[i]));
        put_field(bytes, column ? row_data_text(column, row, &room) : text_of(""),
                  column && column->texts);
    }
    put(bytes, text_of("\r\n"));
}

// Readers find columns by name, so ours make way for the data's, and for each other.
static void put_header(MsgpackWriter *bytes, const SelectedNow *selected, bool has_values,
                       const Names *names) {
    static const char *const OWN[] = {"object", "index", "x", "y", "z", "value"};
    const char *wanted[] = {
        OWN[0], OWN[1], selected->axes[0].text, selected->axes[1].text, selected->axes[2].text,
        OWN[5]};
    put(bytes, text_of("\ufeff")); // it tells a spreadsheet of UTF-8
    for (int i = 0; i < 5 + has_values; i++) {
        bool taken = has_name(names, text_of(wanted[i]));
        for (int before = 0; before < i; before++)
            taken |= !strcmp(wanted[before], wanted[i]);
        char other[16];
        snprintf(other, sizeof other, "sprite %s", OWN[i]);
        put(bytes, text_of(i ? "," : ""));
        put_quoted(bytes, text_of(taken ? other : wanted[i]));
    }
    for (size_t i = 0; i < names->count; i++)
        put_field(bytes, names->items[i], true);
    put(bytes, text_of("\r\n"));
}

void write_csv(MsgpackWriter *bytes, const SelectedNow *selected, const atomic_bool *cancelled) {
    Names names = {0};
    bool has_values = false;
    for (size_t i = 0; i < selected->count; i++)
        has_values |= sprites_has(selected->objects[i].object.sprites, COLUMN_VALUE);
    bytes->failed |= !list_names(&names, selected);
    put_header(bytes, selected, has_values, &names);
    for (const SelectedRows *own = selected->objects; own < selected->objects + selected->count;
         own++) {
        AnimatedObject now;
        animated_init(&now, own->object, selected->time);
        for (size_t i = 0; i < own->count && !(bytes->failed |= is_cancelled(cancelled)); i++)
            put_row(bytes, &now, own->rows[i], has_values, &names);
    }
    DYN_ARRAY_FINISH(&names);
}
