// A string slice, of bytes that came from a client: not terminated, and not trusted to be UTF-8.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct Text {
    const char *data;
    size_t size;
} Text;

typedef struct SafeText {
    char text[72];
} SafeText;

typedef struct NumberText {
    char text[40];
} NumberText;

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_starts_with(Text text, Text prefix) {
    return text.size >= prefix.size &&
           (!prefix.size || !memcmp(text.data, prefix.data, prefix.size));
}

static inline bool text_equal(Text a, Text b) {
    return a.size == b.size && text_starts_with(a, b);
}

static inline bool text_is(Text text, const char *string) {
    return text.size && text.data[0] == string[0] && text_equal(text, text_of(string));
}

// Decodes the first character. Returns its size in bytes, or 0 if it is not valid UTF-8.
size_t text_decode(Text text, uint32_t *character);
// The size of the longest start of `text` that is valid UTF-8.
size_t text_valid_size(Text text);
// A short form that is safe in a log or a message: control characters and stray bytes are escaped.
SafeText text_show(Text text);
// The same for a path, which keeps its end.
SafeText text_show_path(const char *path);
// With the fewest digits that give the same double again, or if it is `single` the same float.
NumberText number_text(double number, bool single);
// The edit distance, ignoring case; SIZE_MAX for a text too long to be a typo.
size_t text_distance(Text text, const char *name);
// A shared copy in one block, to be released with mem_release().
const Text *text_copy(Text text);
