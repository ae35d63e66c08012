#include "server/methods/value_list.h"

#include "protocol/limits.h"
#include "protocol/msgpack_value.h"

#include <stdio.h>

static bool check_item(Values *values, size_t index, const char *path, Error *error) {
    const msgpack_object *item = &values->items[index];
    Text text = {0};
    ExactNumber number;
    if (values->texts ? value_text(item, &text) && text_valid_size(text) == text.size
                      : value_exact(item, &number, &values->integers))
        return text.size <= LIMIT_TEXT ||
               FAIL(error, ERROR_LIMIT_EXCEEDED, "%s[%zu]: %zu bytes, but the limit is %d", path,
                    index, text.size, LIMIT_TEXT);
    char whole[128];
    snprintf(whole, sizeof whole, "%s[%zu]", path, index);
    const char *like = values->texts ? "a text, like the first" : "a number, like the first";
    return value_mismatch(item, whole,
                          text.size ? "valid UTF-8"
                          : index   ? like
                                    : "a number or a text",
                          error);
}

bool values_decode(Values *values, const msgpack_object *value, const char *path, Error *error) {
    *values = (Values){0};
    if (value->type != MSGPACK_OBJECT_ARRAY) {
        const Array *array = &values->array;
        if (!array_decode(value, path, ITEMS_FLAGS, NULL, &values->array, error))
            return false;
        values->count = array->shape[0];
        values->integers = array->kind != 'f';
        return (array->dimensions && array->shape[1] == 1 && array->shape[2] == 1) ||
               INVALID(error, "%s: expected a shape of [rows], with one value a row", path);
    }
    values->items = value->via.array.ptr;
    values->count = value->via.array.size;
    values->texts = values->count && value_text(values->items, &(Text){0});
    values->integers = !values->texts;
    for (size_t i = 0; i < values->count; i++)
        if (!check_item(values, i, path, error))
            return false;
    return true;
}

static ExactNumber number_at(const Values *values, size_t index) {
    if (!values->items)
        return array_exact(&values->array, index);
    ExactNumber number;
    value_exact(&values->items[index], &number, &(bool){true});
    return number;
}

ExactNumber values_number(const Values *values, size_t index) {
    bool missing = values->missing && number_at(values->missing, index).high != 0;
    return missing ? (ExactNumber){NAN, 0} : number_at(values, index);
}

Text values_text(const Values *values, size_t index) {
    Text text = {0};
    value_text(&values->items[index], &text);
    return text;
}
