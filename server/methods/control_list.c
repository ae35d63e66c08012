#include "server/methods/control_list.h"

#include "protocol/msgpack_value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// In the block, a Control without its pointers is followed by the bytes of its three texts.
bool controls_next(const Text *controls, size_t *offset, Control *control) {
    if (!controls || *offset >= controls->size)
        return false;
    memcpy(control, controls->data + *offset, sizeof *control);
    *offset += sizeof *control;
    Text *texts[] = {&control->id, &control->label, &control->options};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        texts[i]->data = controls->data + *offset;
        *offset += texts[i]->size;
    }
    return true;
}

bool controls_find(const Text *controls, Text id, Control *control) {
    for (size_t offset = 0; controls_next(controls, &offset, control);)
        if (text_equal(control->id, id))
            return true;
    return false;
}

size_t controls_count(const Text *controls) {
    size_t count = 0;
    for (size_t offset = 0; controls_next(controls, &offset, &(Control){0});)
        count++;
    return count;
}

static char *put(char *at, const void *data, size_t size) {
    if (size)
        memcpy(at, data, size);
    return at + size;
}

static char *put_control(char *at, const Control *control) {
    Control head = *control;
    head.id.data = head.label.data = head.options.data = NULL;
    at = put(at, &head, sizeof head);
    at = put(at, control->id.data, control->id.size);
    at = put(at, control->label.data, control->label.size);
    return put(at, control->options.data, control->options.size);
}

bool controls_set(const Text **controls, Text id, const Control *control) {
    size_t room = *controls ? (*controls)->size : 0;
    if (control)
        room += sizeof *control + control->id.size + control->label.size + control->options.size;
    Text *block = mem_alloc(sizeof *block + room);
    if (!block)
        return false;
    char *start = (char *)(block + 1), *at = start;
    bool found = false;
    Control old;
    for (size_t offset = 0; controls_next(*controls, &offset, &old);) {
        bool same = text_equal(old.id, id);
        if (!same || control)
            at = put_control(at, same ? control : &old);
        found |= same;
    }
    if (control && !found)
        at = put_control(at, control);
    *block = (Text){start, (size_t)(at - start)};
    mem_release(*controls);
    *controls = block;
    return true;
}

static bool read_value(Control *control, const msgpack_object *value) {
    double *number = &control->value;
    if (control->type == CONTROL_SLIDER)
        return value_number(value, number) && *number >= control->min && *number <= control->max;
    if (control->type == CONTROL_CHOICE) {
        Decimal decimal;
        Text text;
        *number = option_read(value, &decimal, &text) ? control_find_option(control, text) : -1;
        return *number >= 0;
    }
    if (value->type == MSGPACK_OBJECT_BOOLEAN) {
        *number = value->via.boolean;
        return true;
    }
    const double most = control->type == CONTROL_TOGGLE ? 1 : 0x1p53;
    return value_number(value, number) && *number >= 0 && *number <= most &&
           *number == floor(*number);
}

static void list_options(const Control *choice, char *list, size_t size) {
    size_t used = (size_t)snprintf(list, size, "one of");
    Text rest = choice->options;
    for (int i = 0; rest.size; i++) {
        SafeText option = text_show(options_take(&rest));
        if (used + strlen(option.text) + sizeof ", \"\", ..." > size) {
            snprintf(list + used, size - used, "%s", i ? ", ..." : " its options");
            return;
        }
        used += (size_t)snprintf(list + used, size - used, "%s \"%s\"", i ? "," : "", option.text);
    }
}

bool control_read_value(Control *control, const msgpack_object *value, Error *error) {
    if (read_value(control, value))
        return true;
    char path[96], wanted[80];
    snprintf(path, sizeof path, "value: control \"%s\"", text_show(control->id).text);
    if (control->type == CONTROL_SLIDER)
        snprintf(wanted, sizeof wanted, "a number from %.15g to %.15g", control->min, control->max);
    else if (control->type == CONTROL_CHOICE)
        list_options(control, wanted, sizeof wanted);
    else
        snprintf(wanted, sizeof wanted, "%s",
                 control->type == CONTROL_TOGGLE ? "true or false" : "a count of presses");
    return value_mismatch(value, path, wanted, error);
}

void write_control_value(MsgpackWriter *writer, const Control *control) {
    if (control->type == CONTROL_SLIDER)
        write_number(writer, control->value);
    else if (control->type == CONTROL_TOGGLE)
        write_bool(writer, control->value != 0);
    else if (control->type == CONTROL_BUTTON)
        write_int(writer, (int64_t)control->value);
    else
        write_text(writer, control_option(control, (int)control->value));
}

bool option_read(const msgpack_object *value, Decimal *decimal, Text *text) {
    double number;
    if (value_number(value, &number)) {
        snprintf(decimal->text, sizeof decimal->text, "%.15g", number);
        *text = text_of(decimal->text);
        return true;
    }
    return value_text(value, text) && text->size <= LONGEST_OPTION &&
           text_valid_size(*text) == text->size;
}

Text options_take(Text *options) {
    Text first = {options->data + 1, (uint8_t)*options->data};
    *options = (Text){first.data + first.size, options->size - first.size - 1};
    return first;
}

Text control_option(const Control *control, int index) {
    Text rest = control->options;
    while (index--)
        options_take(&rest);
    return options_take(&rest);
}

int control_find_option(const Control *control, Text option) {
    Text rest = control->options;
    for (int index = 0; rest.size; index++)
        if (text_equal(options_take(&rest), option))
            return index;
    return -1;
}

double slider_snap(const Control *slider, double value) {
    double steps = slider->step > 0 ? round((value - slider->min) / slider->step) : INFINITY;
    if (isfinite(steps)) {
        double most = floor((slider->max - slider->min) / slider->step * (1 + 1e-12));
        value = slider->min + CLAMP(steps, 0, most) * slider->step;
        char digits[32]; // three steps of 0.1 make 0.3
        snprintf(digits, sizeof digits, "%.15g", fabs(value) < slider->step * 1e-9 ? 0 : value);
        value = strtod(digits, NULL);
    }
    return CLAMP(value, slider->min, slider->max);
}
