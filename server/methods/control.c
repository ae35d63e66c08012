// `control`, and `remove` for one.
#include "server/methods/control_list.h"
#include "server/methods/handlers.h"

#include "protocol/msgpack_value.h"

#include <stdio.h>

// For an error about a key.
#define OF_CONTROL ": control \"%s\": "

static bool pack_options(const msgpack_object_array *list, Control *choice, MsgpackWriter *packed,
                         Error *error) {
    SafeText id = text_show(choice->id);
    if (!list->size || list->size > MOST_OPTIONS)
        return FAIL(error, list->size ? ERROR_LIMIT_EXCEEDED : ERROR_INVALID_ARGUMENT,
                    "options" OF_CONTROL "expected 1 to %d of them, got %u", id.text, MOST_OPTIONS,
                    list->size);
    choice->options = (Text){0};
    for (size_t i = 0; i < list->size; i++) {
        Decimal decimal;
        Text text;
        if (!option_read(&list->ptr[i], &decimal, &text)) {
            char path[128];
            snprintf(path, sizeof path, "options[%zu]: control \"%s\"", i, id.text);
            return value_mismatch(&list->ptr[i], path, "a text of at most 255 bytes", error);
        }
        if (control_find_option(choice, text) >= 0)
            return INVALID(error, "options" OF_CONTROL "\"%s\" comes twice", id.text,
                           text_show(text).text);
        write_raw(packed, &(uint8_t){(uint8_t)text.size}, 1);
        write_raw(packed, text.data, text.size);
        if (packed->failed)
            return NO_MEMORY(error);
        choice->options = writer_piece(packed, 0);
    }
    choice->option_count = (int)list->size;
    return true;
}

static bool set_options(Control *choice, const Arg *options, MsgpackWriter *packed, Error *error) {
    if (!arg_given(options))
        return (choice->option_count && !arg_sent(options)) ||
               INVALID(error, "options" OF_CONTROL "a choice needs them",
                       text_show(choice->id).text);
    Text chosen = choice->option_count ? control_option(choice, (int)choice->value) : (Text){0};
    if (!pack_options(&options->list, choice, packed, error))
        return false;
    choice->value = chosen.data ? fmax(control_find_option(choice, chosen), 0) : 0;
    return true;
}

static bool set_ends(Control *slider, const Arg *args, bool fresh, Error *error) {
    if (fresh || arg_sent(&args[CONTROL_MIN]))
        slider->min = args[CONTROL_MIN].number[0];
    if (fresh || arg_sent(&args[CONTROL_MAX]))
        slider->max = args[CONTROL_MAX].number[0];
    if (arg_sent(&args[CONTROL_STEP]))
        slider->step = arg_given(&args[CONTROL_STEP]) ? args[CONTROL_STEP].number[0] : 0;
    SafeText id = text_show(slider->id);
    if (slider->max < slider->min || !isfinite(slider->max - slider->min))
        return INVALID(error, "max" OF_CONTROL "expected at least its min, %g, got %g", id.text,
                       slider->min, slider->max);
    if (slider->step < 0)
        return INVALID(error, "step" OF_CONTROL "expected at least 0, got %g", id.text,
                       slider->step);
    slider->value = fresh ? slider->min : CLAMP(slider->value, slider->min, slider->max);
    return true;
}

static bool check_keys(const Control *control, const Arg *args, Error *error) {
    static const struct {
        int key, type;
    } OWNERS[] = {{CONTROL_MIN, CONTROL_SLIDER},
                  {CONTROL_MAX, CONTROL_SLIDER},
                  {CONTROL_STEP, CONTROL_SLIDER},
                  {CONTROL_OPTIONS, CONTROL_CHOICE}};
    const Key *keys = METHODS[METHOD_CONTROL].keys;
    for (size_t i = 0; i < COUNT_OF(OWNERS); i++)
        if (arg_given(&args[OWNERS[i].key]) && control->type != OWNERS[i].type)
            return INVALID(error, "%s" OF_CONTROL "it goes only with a %s, and this is a %s",
                           keys[OWNERS[i].key].name, text_show(control->id).text,
                           keys[CONTROL_TYPE].choices[OWNERS[i].type],
                           keys[CONTROL_TYPE].choices[control->type]);
    return true;
}

static bool edit(Control *control, const Arg *args, bool fresh, MsgpackWriter *packed,
                 Error *error) {
    const Arg *label = &args[CONTROL_LABEL], *value = &args[CONTROL_VALUE];
    if (arg_sent(label))
        control->label = arg_given(label) ? label->text : control->id;
    if (!check_keys(control, args, error) ||
        (control->type == CONTROL_SLIDER && !set_ends(control, args, fresh, error)) ||
        (control->type == CONTROL_CHOICE &&
         !set_options(control, &args[CONTROL_OPTIONS], packed, error)))
        return false;
    if (arg_sent(value))
        control->value = control->min;
    return !arg_given(value) || control_read_value(control, value->value, error);
}

CHANGE(change_control) {
    const Text **controls = &scene->settings.controls;
    const Arg *type = &args[CONTROL_TYPE];
    Text id = args[CONTROL_ID].text;
    Control control;
    bool known = controls_find(*controls, id, &control);
    if (!known && !arg_given(type))
        return INVALID(error, "type" OF_CONTROL "a new control needs one", text_show(id).text);
    if (!known && controls_count(*controls) == MOST_CONTROLS)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "id" OF_CONTROL "the limit is %d controls",
                    text_show(id).text, MOST_CONTROLS);
    bool fresh = !known || (arg_given(type) && arg_int(type) != control.type);
    if (fresh)
        control = (Control){.type = arg_int(type), .id = id, .label = id};
    MsgpackWriter packed = {0};
    bool ok = edit(&control, args, fresh, &packed, error) &&
              (controls_set(controls, id, &control) || NO_MEMORY(error));
    writer_finish(&packed);
    if (ok && result && controls_find(*controls, id, &control)) {
        bool before = mem_allow_over_budget(true); // what has been applied must be answered
        write_map(result, 1);
        write_control_value(write_key(result, "value"), &control);
        mem_allow_over_budget(before);
    }
    return ok;
}

bool remove_control(Scene *scene, Text id, Error *error) {
    if (!controls_find(scene->settings.controls, id, &(Control){0}))
        return FAIL(error, ERROR_NOT_FOUND, "control: there is no control \"%s\"",
                    text_show(id).text);
    return controls_set(&scene->settings.controls, id, NULL) || NO_MEMORY(error);
}
