#include "spritecast.h"

scast_arg scast_nil(const char *key) {
    return (scast_arg){.key = key, .kind = SCAST_NIL};
}

scast_arg scast_bool(const char *key, bool value) {
    return (scast_arg){.key = key, .kind = SCAST_BOOL, .number = value};
}

scast_arg scast_number(const char *key, double value) {
    return (scast_arg){.key = key, .kind = SCAST_NUMBER, .number = value};
}

scast_arg scast_text(const char *key, const char *value) {
    return (scast_arg){.key = key, .kind = SCAST_TEXT, .data = value};
}

scast_arg scast_vector(const char *key, size_t length, const double *values) {
    return (scast_arg){
        .key = key, .kind = SCAST_VECTOR, .data = values, .rows = 1, .width = length};
}

scast_arg scast_rows(const char *key, size_t rows, size_t width, const double *values) {
    return (scast_arg){
        .key = key, .kind = SCAST_ROWS, .data = values, .rows = rows, .width = width};
}
