#include "protocol/typed_array.h"

bool array_set_dtype(Array *array, Text dtype) {
    if (dtype.size < 2 || dtype.size > 3)
        return false;
    if (dtype.size == 3 && (!dtype.data[0] || !strchr("<>=|", dtype.data[0])))
        return false;
    array->kind = dtype.data[dtype.size - 2];
    array->item_size = (uint8_t)(dtype.data[dtype.size - 1] - '0');
    array->swapped = dtype.data[0] == '>' && array->item_size > 1;
    bool wide = array->item_size == 4 || array->item_size == 8;
    if (array->kind == 'i' || array->kind == 'u')
        return wide || array->item_size == 1 || array->item_size == 2;
    return array->kind == 'b' ? array->item_size == 1 : array->kind == 'f' && wide;
}

#define READ_AS(type)                                                                              \
    for (size_t i = 0; i < count; i++) {                                                           \
        type item;                                                                                 \
        memcpy(&item, data + i * sizeof item, sizeof item);                                        \
        numbers[i] = (double)item;                                                                 \
    }                                                                                              \
    break

static void read_native(const Array *array, const uint8_t *data, size_t count, double *numbers) {
    // clang-format off
    switch (array->kind << 4 | array->item_size) {
    case 'f' << 4 | 4: READ_AS(float);
    case 'f' << 4 | 8: READ_AS(double);
    case 'i' << 4 | 1: READ_AS(int8_t);
    case 'i' << 4 | 2: READ_AS(int16_t);
    case 'i' << 4 | 4: READ_AS(int32_t);
    case 'i' << 4 | 8: READ_AS(int64_t);
    case 'b' << 4 | 1:
    case 'u' << 4 | 1: READ_AS(uint8_t);
    case 'u' << 4 | 2: READ_AS(uint16_t);
    case 'u' << 4 | 4: READ_AS(uint32_t);
    default: READ_AS(uint64_t);
    }
    // clang-format on
}

void array_read(const Array *array, size_t first, size_t count, double *numbers) {
    size_t size = array->item_size;
    if (!array->swapped) {
        read_native(array, array->data + first * size, count, numbers);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t item[8] = {0};
        for (size_t byte = 0; byte < size; byte++)
            item[byte] = array->data[(first + i + 1) * size - 1 - byte];
        read_native(array, item, 1, &numbers[i]);
    }
}

#define READ_SMALL(type)                                                                           \
    for (size_t i = 0; i < count; i++) {                                                           \
        type item;                                                                                 \
        memcpy(&item, array->data + (first + i) * sizeof item, sizeof item);                       \
        bits |= item;                                                                              \
        numbers[i] = (float)(int32_t)item;                                                         \
    }

bool array_read_small(const Array *restrict array, size_t first, size_t count,
                      float *restrict numbers) {
    if (array->kind == 'f' || array->swapped || array->item_size < 4)
        return false;
    uint64_t bits = 0;
    if (array->item_size == 4)
        READ_SMALL(uint32_t)
    else
        READ_SMALL(uint64_t)
    return bits < 1 << 24;
}

ExactNumber array_exact(const Array *array, size_t index) {
    ExactNumber value = {0};
    if (array->kind == 'f' || array->item_size < 8) {
        array_read(array, index, 1, &value.high);
        return value;
    }
    uint64_t bits;
    memcpy(&bits, array->data + index * sizeof bits, sizeof bits);
    bits = array->swapped ? __builtin_bswap64(bits) : bits;
    return array->kind == 'i' ? exact_of_signed((int64_t)bits) : exact_of_unsigned(bits);
}
