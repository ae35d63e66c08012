#include "renderer/gl/shader_source.h"

#include "renderer/gl/shader_constants.h"
#include "renderer/gl/shader_records.h"
#include "renderer/primitives/kind.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct File {
    const char *name;
    const unsigned char *text;
} File;

#include "shader_files.h"

typedef struct Source {
    DYN_ARRAY(char) text;
    Features features;
    bool included[COUNT_OF(SHADER_FILES)], failed;
} Source;

__attribute__((format(printf, 2, 3))) static void add(Source *source, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    source->failed |= !DYN_ARRAY_RESERVE(&source->text, source->text.count + length + 1);
    if (!source->failed) {
        (void)vsnprintf(source->text.items + source->text.count, length + 1, format, again);
        source->text.count += length;
    }
    va_end(again);
    va_end(arguments);
}

static void add_type(Source *source, const Field *field) {
    static const char *const SCALARS[] = {
        [WORD_UINT] = "uint", [WORD_INT] = "int", [WORD_FLOAT] = "float"};
    static const char *const PREFIXES[] = {[WORD_UINT] = "u", [WORD_INT] = "i", [WORD_FLOAT] = ""};
    if (field->element_words == 1)
        add(source, "%s", SCALARS[field->type]);
    else
        add(source, "%svec%zu", PREFIXES[field->type], field->element_words);
}

static void add_assignments(Source *source, const Field *field) {
    static const char *const CASTS[] = {
        [WORD_UINT] = "", [WORD_INT] = "int", [WORD_FLOAT] = "uintBitsToFloat"};
    for (size_t i = 0; i < field->words; i++) {
        size_t word = field->first_word + i;
        add(source, " into.%s", field->name);
        if (field->words > field->element_words)
            add(source, "[%zu]", i / field->element_words);
        if (field->element_words > 1)
            add(source, ".%c", "xyzw"[i % field->element_words]);
        add(source, " = %s(texel%zu.%c);", CASTS[field->type], word / 4, "xyzw"[word % 4]);
    }
}

// A struct and its size; READ_name(into, TEXEL), which fills one from the macro TEXEL(i); and
// read_name(address), which returns one from the table.
static void add_record(Source *source, const Layout *layout) {
    add(source, "struct %s {\n", layout->name);
    for (const Field *field = layout->fields; field->name; field++) {
        add_type(source, field);
        add(source, " %s", field->name);
        if (field->words > field->element_words)
            add(source, "[%zu]", field->words / field->element_words);
        add(source, ";\n");
    }
    add(source, "};\nconst int TEXELS_%s = %zu;\n", layout->name, layout->texels);
    add(source, "#define READ_%s(into, TEXEL) {", layout->name);
    for (size_t i = 0; i < layout->texels; i++)
        add(source, " uvec4 texel%zu = TEXEL(%zu);", i, i);
    for (const Field *field = layout->fields; field->name; field++)
        add_assignments(source, field);
    add(source, " }\n");
    add(source,
        "%s read_%s(int address) { %s record; READ_%s(record, TABLE_TEXEL) return record; }\n",
        layout->name, layout->name, layout->name, layout->name);
}

static void add_file(Source *source, const char *name, size_t length);

// The files of the kinds that the variant draws, and EACH_KIND(X), which is X(name, kind) for each.
static void add_kinds(Source *source) {
    for (int kind = 0; kind_at(kind); kind++) {
        char name[64];
        (void)snprintf(name, sizeof name, "kinds/%s.glsl", kind_at(kind)->name);
        if (source->features & FEATURE_OF_KIND(kind))
            add_file(source, name, strlen(name));
    }
    add(source, "#undef EACH_KIND\n#define EACH_KIND(X)");
    for (int kind = 0; kind_at(kind); kind++)
        if (source->features & FEATURE_OF_KIND(kind))
            add(source, " X(%s, %d)", kind_at(kind)->name, kind);
    add(source, "\n");
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

// A formula's includes of what only C needs are left out.
static void add_line(Source *source, const char *line, size_t length) {
    static const char INCLUDE[] = "#include ";
    const char *name = line + sizeof INCLUDE;
    if (starts_with(line, "#include <records>"))
        for (const Layout *layout = SHADER_LAYOUTS; layout->name; layout++)
            add_record(source, layout);
    else if (starts_with(line, "#include <kinds>"))
        add_kinds(source);
    else if (starts_with(line, INCLUDE))
        add_file(source, name, strcspn(name, "\">"));
    else if (length && line[length - 1] == '\\') // GLSL 3.30 cannot continue a line
        add(source, "%.*s", (int)length - 1, line);
    else if (!starts_with(line, "#pragma once"))
        add(source, "%.*s\n", (int)length, line);
}

// Each file goes in once.
static void add_file(Source *source, const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(SHADER_FILES); i++) {
        const File *file = &SHADER_FILES[i];
        if (source->included[i] || strncmp(file->name, name, length) != 0 || file->name[length])
            continue;
        source->included[i] = true;
        for (const char *line = (const char *)file->text; *line;) {
            size_t line_length = strcspn(line, "\n");
            add_line(source, line, line_length);
            line += line_length + (line[line_length] != '\0');
        }
    }
}

static void add_constant(Source *source, const Constant *constant) {
    if (constant->whole)
        add(source, "#define %s %.0f%s\n", constant->name, constant->value,
            constant->value > INT32_MAX ? "u" : "");
    else
        add(source, "#define %s %.9e\n", constant->name, constant->value);
}

char *source_create(const char *file, Features features, int page_count, GlPath path,
                    bool early_depth) {
    Source source = {.features = features};
    add(&source, "#version %d core\n#define GLSL\n", path == PATH_BASIC ? 330 : 430);
    if (path == PATH_WIDE && strstr(file, ".comp"))
        add(&source, "#extension GL_ARB_gpu_shader_int64 : require\n"
                     "#extension GL_NV_shader_atomic_int64 : require\n");
    add(&source,
        "#define HAS_COMPUTE %d\n#define HAS_WIDE_ATOMICS %d\n#define HAS_EARLY_DEPTH %d\n",
        path >= PATH_COMPUTE, path >= PATH_WIDE, early_depth);
    add(&source, "#define KINDS_DRAWN %d\n", __builtin_popcountll(features >> FEATURE_BIT_COUNT));
    add(&source, "#define PAGE_COUNT %d\n#define EACH_PAGE(X)", page_count);
    for (int i = 0; i < page_count; i++)
        add(&source, " X(%d)", i);
    add(&source, "\n");
    for (const Constant *feature = SHADER_FEATURES; feature->name; feature++) {
        bool present = features & (Features)feature->value;
        add(&source, "#define WITH_%s %d\nconst bool %s = bool(%d);\n", feature->name, present,
            feature->name, present);
    }
    for (const Constant *constant = SHADER_CONSTANTS; constant->name; constant++)
        add_constant(&source, constant);
    add_file(&source, file, strlen(file));
    if (source.failed)
        DYN_ARRAY_FINISH(&source.text);
    return source.text.items;
}
