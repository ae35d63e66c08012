// Prints the server's own table of methods, keys, events and error codes as JSON, so that a test
// can hold the reference page against it.
#include "protocol/methods.h"

#include <stdio.h>

static void print_keys(const Key *keys, const char *parent, const char **comma) {
    for (const Key *key = keys; key->name; key++) {
        if (!*key->name)
            continue;
        printf("%s\"%s%s%s\"", *comma, parent, *parent ? "." : "", key->name);
        *comma = ", ";
        if (key->type == KEY_MAP)
            print_keys(key->keys, key->name, comma);
    }
}

int main(void) {
    printf("{\"methods\": {");
    for (int i = 0; i < METHOD_COUNT; i++) {
        printf("%s\"%s\": [", i ? ",\n" : "", METHODS[i].name);
        print_keys(METHODS[i].keys, "", &(const char *){""});
        printf("]");
    }
    printf("},\n\"events\": [");
    for (int i = 0; EVENT_NAMES[i]; i++)
        printf("%s\"%s\"", i ? ", " : "", EVENT_NAMES[i]);
    printf("],\n\"errors\": [");
    for (int i = ERROR_NONE + 1; i < ERROR_CODE_COUNT; i++)
        printf("%s\"%s\"", i > ERROR_NONE + 1 ? ", " : "", ERROR_NAMES[i]);
    printf("]}\n");
    return 0;
}
