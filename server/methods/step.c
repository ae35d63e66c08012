// `step` and `samples`.
#include "protocol/msgpack_value.h"
#include "server/methods/handlers.h"
#include "server/scene/trails.h"

#include <stdio.h>

static bool check_room(const Scene *scene, size_t new_names, const char *key, Error *error) {
    const size_t count = new_names ? series_count(scene->settings.series) + new_names : 0;
    return count <= LIMIT_SERIES ||
           FAIL(error, ERROR_LIMIT_EXCEEDED, "%s: that makes %zu series, but the limit is %d", key,
                count, LIMIT_SERIES);
}

// Nil is a gap.
static bool read_value(const NamedArg *entry, double *number, Error *error) {
    const msgpack_object *value = entry->arg.value;
    *number = NAN;
    if (!arg_given(&entry->arg) || value_number(value, number))
        return true;
    char path[sizeof "values." + sizeof(SafeText)];
    snprintf(path, sizeof path, "values.%s", text_show(entry->name).text);
    Array array;
    if (value->type != MSGPACK_OBJECT_MAP ||
        !array_decode(value, path, ITEMS_NUMBERS, NULL, &array, &(Error){0}) ||
        array_length(&array) != 1)
        return value_mismatch(value, path, "a number", error);
    array_read(&array, 0, 1, number);
    return true;
}

// The values of a `step`, each with a series that has room for it.
typedef struct StepValues {
    size_t count;
    double numbers[LIMIT_NAMES];
    Series *series[LIMIT_NAMES];
} StepValues;

static bool reserve_values(StepValues *values, Scene *scene, const Arg *map, Error *error) {
    size_t new_names = 0;
    values->count = arg_given(map) ? (size_t)map->count : 0;
    for (size_t i = 0; i < values->count; i++) {
        if (!read_value(&map->entries[i], &values->numbers[i], error))
            return false;
        new_names += !series_find(scene->settings.series, map->entries[i].name);
    }
    if (!check_room(scene, new_names, "values", error))
        return false;
    for (size_t i = 0; i < values->count; i++) {
        Series **place = series_reserve(&scene->settings.series, map->entries[i].name);
        if (!place)
            return NO_MEMORY(error);
        values->series[i] = *place;
    }
    return true;
}

CHANGE(change_step) {
    SceneSettings *settings = &scene->settings;
    StepValues values;
    const bool labelled = arg_given(&args[STEP_LABEL]);
    const Text *label = labelled ? text_copy(args[STEP_LABEL].text) : NULL;
    if (!reserve_values(&values, scene, &args[STEP_VALUES], error) || (labelled && !label) ||
        !scene_mark_trails(scene)) {
        series_sweep(settings->series);
        mem_release(label);
        return error->code ? false : NO_MEMORY(error);
    }
    mem_release(settings->step_label);
    settings->step_label = label;
    // The count never goes back, and stops where `number` could no longer give it.
    const double step =
        fmin(fmax((double)MAX(settings->steps, settings->least_step), args[STEP_NUMBER].number[0]),
             LAST_STEP);
    settings->steps = (uint64_t)step + 1;
    for (size_t i = 0; i < values.count; i++)
        series_add(values.series[i], (Sample){step, values.numbers[i]});
    if (scene->on_step)
        scene->on_step(scene->context);
    if (result) {
        write_map(result, 1);
        write_int(write_key(result, "step"), (int64_t)step);
    }
    return true;
}

static size_t length_of(const Arg *array) {
    return arg_given(array) ? array->array.shape[0] : 0;
}

bool prepare_samples(Arg *args, const Source *source, Error *error) {
    const size_t count = length_of(&args[SAMPLES_STEPS]);
    if (length_of(&args[SAMPLES_VALUES]) != count)
        return INVALID(error, "values: expected one for each of %zu steps, got %zu", count,
                       length_of(&args[SAMPLES_VALUES]));
    Series *series = series_create(args[SAMPLES_NAME].text, count);
    if (!prepare_block(&args[SAMPLES_NAME], series, source, error))
        return false;
    Sample sample = {-1, 0};
    for (size_t i = 0; i < count; i++) {
        const double before = sample.step;
        array_read(&args[SAMPLES_STEPS].array, i, 1, &sample.step);
        array_read(&args[SAMPLES_VALUES].array, i, 1, &sample.value);
        if (sample.step <= before)
            return INVALID(error, "steps[%zu]: expected a step after %.0f, got %.0f", i, before,
                           sample.step);
        series_add(series, sample);
    }
    return true;
}

CHANGE(change_samples) {
    (void)result;
    const Series *given = args[SAMPLES_NAME].prepared;
    const Series *old = series_find(scene->settings.series, *given->name);
    if (!check_room(scene, !old && given->count, "name", error))
        return false;
    Series *series =
        old && !arg_int(&args[SAMPLES_REPLACE]) ? series_splice(old, given) : mem_retain(given);
    Series **place = series ? series_reserve(&scene->settings.series, *given->name) : NULL;
    mem_release(place ? *place : series);
    if (place)
        *place = series;
    series_sweep(scene->settings.series);
    return place || NO_MEMORY(error);
}
