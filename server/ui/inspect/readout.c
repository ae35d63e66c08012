#include "server/ui/inspect/readout.h"

#include "server/methods/write_row_data.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 4))) static void add_line(Readout *readout, const char *name,
                                                           const char *format, ...) {
    struct ReadoutLine *line = &readout->lines[readout->count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text, sizeof line->text, format, arguments);
    va_end(arguments);
    line->name = text_of(name);
    line->value = text_of(line->text);
}

void read_out_row(Readout *readout, const Sprites *sprites, size_t row, const double position[3]) {
    readout->count = 0;
    if (!sprites)
        return;
    add_line(readout, "position", "%s, %s, %s", row_position_text(sprites, row, position, 0).text,
             row_position_text(sprites, row, position, 1).text,
             row_position_text(sprites, row, position, 2).text);
    if (sprites_has(sprites, COLUMN_VALUE))
        add_line(readout, "value", "%s", row_value_text(sprites, row).text);
    for (int i = 0; i < sprites_sent_data_count(sprites); i++) {
        struct ReadoutLine *line = &readout->lines[readout->count++];
        line->name = *sprites->data[i].name;
        line->value = row_data_text(&sprites->data[i], row, &line->number);
    }
}

// Takes whole sums of up to three edges off a vector, for as long as one shortens it.
static void to_nearest_image(const Cell *cell, double vector[3]) {
    enum { MOST_ROUNDS = 64 };
    bool shortened = true;
    for (int round = 0; shortened && round < MOST_ROUNDS; round++) {
        shortened = false;
        for (int sum = 0; sum < 27; sum++) {
            double edge[3] = {0};
            for (int i = 0, digits = sum; i < 3; i++, digits /= 3)
                add3(edge, cell->vectors[i], digits % 3 - 1, edge);
            const double times = dot3(vector, edge) / dot3(edge, edge);
            if (fabs(times) > 0.5 + 1e-12) {
                add3(vector, edge, -rint(times), vector);
                shortened = true;
            }
        }
    }
}

static void add_measure(Readout *readout, const char *name, const double values[2],
                        const char *unit) {
    if (fabs(values[0] - values[1]) <= 1e-9 * values[0])
        add_line(readout, name, "%.7g%s", values[0], unit);
    else
        add_line(readout, name, "%.7g%s by the nearest image; %.7g%s direct", values[1], unit,
                 values[0], unit);
}

void read_out_measures(Readout *readout, const Inspection *inspection, const ViewSettings *view) {
    static const char *const NAMES[] = {"distance 1\u20132", "distance 2\u20133"};
    const Mark *marks = inspection->marks;
    double arms[2][2][3] = {0}; // from the second mark; each is direct, and then periodic
    double values[2];
    char unit[sizeof(SafeText) + 1] = "";
    if (view->scale_bar)
        snprintf(unit, sizeof unit, " %s", text_show(*view->scale_bar).text);
    readout->count = 0;
    for (size_t arm = 0; (int)arm + 1 < inspection->mark_count && arm < 2; arm++) {
        if (!marks[1].sprites || !marks[2 * arm].sprites)
            continue;
        for (int periodic = 0; periodic < 2; periodic++) {
            add3(marks[2 * arm].position, marks[1].position, -1, arms[arm][periodic]);
            // Among periodic images that are drawn, the user has chosen theirs.
            if (periodic && view->has_box && !style_repeats(&marks[1].sprites->style))
                to_nearest_image(&view->setting.cell, arms[arm][periodic]);
            values[periodic] = length3(arms[arm][periodic]);
        }
        add_measure(readout, NAMES[arm], values, unit);
    }
    if (readout->count < 2)
        return;
    for (int periodic = 0; periodic < 2; periodic++) {
        double normal[3];
        cross3(arms[0][periodic], arms[1][periodic], normal);
        values[periodic] =
            atan2(length3(normal), dot3(arms[0][periodic], arms[1][periodic])) * 180 / PI;
    }
    add_measure(readout, "angle at 2", values, "\u00b0");
}
