#include "base/text.h"

#include "base/dynamic_array.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

size_t text_decode(Text text, uint32_t *character) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (!text.size)
        return 0;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > text.size)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    *character = value;
    bool surrogate = value >= 0xd800 && value < 0xe000;
    return value < LEAST[size] || value > 0x10ffff || surrogate ? 0 : size;
}

size_t text_valid_size(Text text) {
    size_t at = 0;
    uint32_t character;
    while (at < text.size) {
        size_t size = text_decode((Text){text.data + at, text.size - at}, &character);
        if (!size)
            break;
        at += size;
    }
    return at;
}

// Controls, line separators, and the marks that reorder a line.
static bool is_unsafe(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

SafeText text_show(Text text) {
    SafeText shown = {{0}};
    size_t length = 0, at = 0;
    while (at < text.size && length < sizeof shown.text - 8) {
        uint32_t character;
        size_t size = text_decode((Text){text.data + at, text.size - at}, &character);
        if (size && !is_unsafe(character)) {
            memcpy(shown.text + length, text.data + at, size);
            length += size;
            at += size;
        } else {
            length += (size_t)snprintf(shown.text + length, 5, "\\x%02x", (uint8_t)text.data[at++]);
        }
    }
    if (at < text.size)
        memcpy(shown.text + length, "...", 4);
    return shown;
}

SafeText text_show_path(const char *path) {
    enum { KEPT = 60 };
    size_t size = strlen(path);
    SafeText end = text_show(text_of(size > KEPT ? path + size - KEPT : path)), shown;
    snprintf(shown.text, sizeof shown.text, "%s%.68s", size > KEPT ? "..." : "", end.text);
    return shown;
}

size_t text_distance(Text text, const char *name) {
    enum { LONGEST = 32 };
    size_t length = strlen(name), cost[LONGEST + 1][LONGEST + 1];
    if (text.size > LONGEST || length > LONGEST)
        return SIZE_MAX;
    for (size_t i = 0; i <= text.size; i++)
        for (size_t j = 0; j <= length; j++) {
            cost[i][j] = i + j;
            if (!i || !j)
                continue;
            size_t change =
                cost[i - 1][j - 1] + (tolower((uint8_t)text.data[i - 1]) != name[j - 1]);
            cost[i][j] = MIN(change, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && text.data[i - 1] == name[j - 2] &&
                text.data[i - 2] == name[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[text.size][length];
}

const Text *text_copy(Text text) {
    Text *copy = mem_zalloc(sizeof(Text) + text.size + 1);
    if (!copy)
        return NULL;
    *copy = (Text){(const char *)(copy + 1), text.size};
    if (text.size)
        memcpy(copy + 1, text.data, text.size);
    return copy;
}

NumberText number_text(double number, bool single) {
    NumberText text;
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text.text, sizeof text.text, "%.*g", digits, number);
        const double read = strtod(text.text, NULL);
        if (isnan(read) || (single ? (float)read : read) == number)
            break;
    }
    return text;
}
