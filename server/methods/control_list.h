// The controls that programs offer. They lie one after another in a single block that never
// changes, so SceneSettings shares and saves them as it does a text. A NULL block holds none.
#pragma once

#include "protocol/msgpack_writer.h"

enum { MOST_CONTROLS = 256, MOST_OPTIONS = 1024, LONGEST_OPTION = 255 };

// Its texts are borrowed from the block.
typedef struct Control {
    int type; // CONTROL_SLIDER and so on
    int option_count;
    double value; // a slider's number, a toggle's 0 or 1, a button's presses, a choice's index
    double min, max, step;
    Text id, label;
    Text options; // each is a byte of size and then its text
} Control;

// `offset` starts at 0. False after the last.
bool controls_next(const Text *controls, size_t *offset, Control *control);
bool controls_find(const Text *controls, Text id, Control *control);
size_t controls_count(const Text *controls);
// Replaces the block by one in which the control `id` is `control`, or is left out if that is NULL.
// False, with nothing changed, when memory runs out.
bool controls_set(const Text **controls, Text id, const Control *control);

// Sets the value from what a client sent. The error names the control.
bool control_read_value(Control *control, const msgpack_object *value, Error *error);
void write_control_value(MsgpackWriter *writer, const Control *control);

typedef struct Decimal {
    char text[32];
} Decimal;

// An option as a client sent it: a text, or a number, which gives its decimal form.
bool option_read(const msgpack_object *value, Decimal *decimal, Text *text);
// Takes the first option off a run of them.
Text options_take(Text *options);
Text control_option(const Control *control, int index);
// -1 if it has no such option.
int control_find_option(const Control *control, Text option);
// The nearest value that a person can give a slider.
double slider_snap(const Control *slider, double value);
