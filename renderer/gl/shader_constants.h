// The constants and record layouts that shaders take from the C headers. Each list ends with an
// entry that has no name.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Constant {
    const char *name;
    double value;
    bool whole;
} Constant;

typedef enum WordType { WORD_UINT, WORD_INT, WORD_FLOAT } WordType;

// A number, a vector, or an array of either. A double is a vector of two words.
typedef struct Field {
    const char *name;
    WordType type;
    size_t first_word, words, element_words;
} Field;

typedef struct Layout {
    const char *name;
    size_t texels;
    const Field *fields;
} Layout;

extern const Constant SHADER_FEATURES[], SHADER_CONSTANTS[];
extern const Layout SHADER_LAYOUTS[];
