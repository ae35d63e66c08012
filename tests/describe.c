// Prints the server's own tables of methods, keys, events and error codes as JSON, so that the
// reference page and the clients can be held against them.
#include "protocol/methods.h"

#include <math.h>
#include <stdio.h>

#define AS_TYPE_NAME(type) [KEY_##type] = #type,
static const char *const TYPE_NAMES[] = {KEY_TYPES(AS_TYPE_NAME)};

static void print_rule(const Key *key) {
    printf("{\"type\": \"%s\", \"required\": %s, \"whole\": %s, \"least\": %d, \"most\": %d",
           TYPE_NAMES[key->type], key->required ? "true" : "false", key->whole ? "true" : "false",
           key->least, key->most);
    printf(", \"default\": [");
    for (int i = 0; i < key->fallback_count && isfinite(key->fallback[i]); i++)
        printf("%s%.17g", i ? ", " : "", key->fallback[i]);
    printf("], \"choices\": [");
    for (int i = 0, listed = 0; key->choices && key->choices[i]; i++)
        if (key_offers(key, i))
            printf("%s\"%s\"", listed++ ? ", " : "", key->choices[i]);
    printf("]}");
}

// A key of a map is "map.key".
static void print_keys(const Key *keys, const char *parent, const char **comma) {
    for (const Key *key = keys; key->name; key++) {
        if (!*key->name || *key->name == '_') // a private key
            continue;
        char path[64];
        snprintf(path, sizeof path, "%.30s%s%.30s", parent, *parent ? "." : "", key->name);
        printf("%s\"%s\": ", *comma, path);
        print_rule(key);
        *comma = ",\n";
        if (key->type == KEY_MAP)
            print_keys(key->keys, path, comma);
    }
}

int main(void) {
    printf("{\"methods\": {");
    for (int i = 0; i < METHOD_COUNT; i++) {
        printf("%s\"%s\": {", i ? ",\n" : "", METHODS[i].name);
        print_keys(METHODS[i].keys, "", &(const char *){""});
        printf("}");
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
