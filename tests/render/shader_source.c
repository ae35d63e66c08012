// Prints a shader as the driver gets it: spritecast-shader-source PATH FILE KINDS [FEATURE...]
// PATH is a number of device.h's, and KINDS is a kind's name or "all". With no arguments it prints
// the names of the features.
#include "renderer/gl/shader_source.h"
#include "renderer/gl/shader_constants.h"
#include "renderer/gl/shader_records.h"
#include "renderer/primitives/kind.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    Features features = 0;
    for (const Constant *feature = SHADER_FEATURES; feature->name; feature++) {
        if (count < 4)
            puts(feature->name);
        for (int i = 4; i < count; i++)
            features |= strcmp(arguments[i], feature->name) ? 0 : (Features)feature->value;
    }
    if (count < 4)
        return EXIT_SUCCESS;
    for (int kind = 0; kind_at(kind); kind++)
        if (!strcmp(arguments[3], "all") || !strcmp(arguments[3], kind_at(kind)->name))
            features |= FEATURE_OF_KIND(kind);
    GlPath path = (GlPath)strtol(arguments[1], NULL, 10);
    char *text = source_create(arguments[2], features, 2, path, path > PATH_BASIC);
    bool printed = text && fputs(text, stdout) >= 0;
    mem_release(text);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
