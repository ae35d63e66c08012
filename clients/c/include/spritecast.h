/* The spritecast client for C and C++.
 *
 * Every call is done with its arguments when it returns, so arrays can be changed at once.
 * One thread at a time may use a client; separate clients are independent.
 * No call exits, prints, or raises a signal or a floating-point exception. Every call takes a NULL
 * client as a lost connection, so a simulation can carry on without its viewer. So it takes a
 * parent's client in a forked child, which must connect for itself. */
#ifndef SPRITECAST_H
#define SPRITECAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct scast_client scast_client;

typedef enum {
    SCAST_OK,
    SCAST_INVALID,      /* a wrong argument; nothing was sent */
    SCAST_REFUSED,      /* the server refused a call; the connection is still good */
    SCAST_DISCONNECTED, /* the connection is lost, for good unless `reconnect` is on */
    SCAST_SYSTEM        /* no memory or room, or a file could not be written */
} scast_status;

/* Why this thread's last failed call failed. Valid until its next failure. */
const char *scast_error(void);

/* ---- Named values: styles, transforms and the arguments of any method ---- */

typedef enum {
    SCAST_NIL,
    SCAST_BOOL,
    SCAST_NUMBER,
    SCAST_TEXT,
    SCAST_VECTOR,
    SCAST_ROWS,
    SCAST_MAP,
    SCAST_TEXTS,
    SCAST_COLUMN,
    SCAST_INTEGER,
    SCAST_INTEGERS
} scast_kind;

/* Made by the functions below, which keep their pointers and copy nothing.
 * A list of these ends at a NULL key, and a NULL list is empty. */
typedef struct {
    const char *key;
    scast_kind kind;
    double number;
    const void *data;
    size_t rows, width;
} scast_arg;

scast_arg scast_nil(const char *key); /* restores the key's default */
scast_arg scast_bool(const char *key, bool value);
scast_arg scast_number(const char *key, double value);
scast_arg scast_text(const char *key, const char *value);
scast_arg scast_vector(const char *key, size_t length, const double *values);
scast_arg scast_rows(const char *key, size_t rows, size_t width, const double *values);
scast_arg scast_map(const char *key, const scast_arg *args);
scast_arg scast_texts(const char *key, size_t count, const char *const *texts);
/* A double holds integers only up to 2^53. These are exact. */
scast_arg scast_integer(const char *key, int64_t value);
scast_arg scast_integers(const char *key, size_t length, const int64_t *values);

/* A list in place, for C. In C++, declare an array that ends with {}. */
#define SCAST_ARGS(...) ((const scast_arg[]){__VA_ARGS__, {.key = NULL}})

/* ---- Descriptors: start from zero and set what you need ---- */

typedef enum { SCAST_ABSENT, SCAST_F32, SCAST_F64, SCAST_U8, SCAST_I32, SCAST_I64 } scast_type;

/* One row a sprite. Packed rows are sent from where they lie; others are gathered first. */
typedef struct {
    const void *data;       /* may be NULL when there are no rows */
    scast_type type;        /* SCAST_U8 colours run to 255, all others to 1 */
    int width;              /* numbers a row; 0 is 3 for position, color, drift and direction,
                               4 for orientation, else 1 */
    ptrdiff_t stride;       /* bytes from a row to the next; 0 for packed rows */
    ptrdiff_t inner_stride; /* bytes from a number to the next in its row; 0 for adjacent */
} scast_array;

/* An array as a named value: a column of data, or an array of links or faces. */
scast_arg scast_column(const char *key, size_t rows, const scast_array *array);

typedef struct {
    const char *id;
    size_t count; /* rows in every array below */
    scast_array position;
    scast_array x, y, z; /* in place of position, all of one type; z is optional */
    scast_array size, size_px, color, value, rotation, spin, frame, lifetime, drift;
    scast_array indices; /* for scast_update and scast_animate: the rows to change, from 0 */
    const scast_arg *style, *transform;
    scast_array direction, orientation, opacity, weight, mirror_x, mirror_y;
    const char *const *text; /* one for each row */
    const scast_arg *links, *data;
    scast_array keys;             /* in place of indices: the rows' keys, as integers */
    const char *const *text_keys; /* or as texts */
    const scast_arg *faces;
} scast_object;

typedef struct {
    const char *id;
    const void *image; /* the bytes of a PNG, JPEG, TGA or BMP file */
    size_t image_size;
    const unsigned char *pixels; /* in place of image: packed rows from the top */
    size_t width, height;
    size_t channels;       /* 3, or 4 with straight alpha; 0 is 4 */
    const scast_arg *args; /* columns, rows, count, filter */
    scast_array values;    /* in place of pixels: `height` rows from the top, of `width` numbers */
} scast_image;

typedef struct {
    const char *address; /* "HOST:PORT", "[IPV6]:PORT" or "unix:PATH"; NULL is "127.0.0.1:7733" */
    const char *token;   /* NULL is the SPRITECAST_TOKEN environment variable, if set */
    double timeout;      /* seconds without progress that end the connection; 0 is 60, and
                            a negative number is no limit */
    bool drop;      /* no change ever waits: while the link is busy, newer ones replace older */
    bool reconnect; /* go on without a server, and restore the scene when one is back */
} scast_options;

/* ---- Connecting ---- */

/* NULL options are the defaults. Returns NULL on failure. */
scast_client *scast_connect(const scast_options *options);

/* Does scast_sync, and frees the client whatever that returns. The scene stays on the server. */
scast_status scast_close(scast_client *client);

/* ---- Calls that wait for the server's answer ---- */

scast_status scast_create(scast_client *client, const scast_object *object);
scast_status scast_texture(scast_client *client, const scast_image *image);

/* Any other method, such as "camera", "view", "control", "subscribe" or "pick". */
scast_status scast_call(scast_client *client, const char *method, const scast_arg *args);

/* Waits until every earlier call is applied, and reports those of the streaming calls below
 * that were refused since the last sync, or else any events that were lost. */
scast_status scast_sync(scast_client *client);

/* Writes a picture to a path that ends in .png, .jpg or .jpeg. args: size, supersample, ...
 * An older file is replaced only once the new one is whole. */
scast_status scast_screenshot(scast_client *client, const char *path, const scast_arg *args);

/* ---- Streaming calls: they wait only for room on the link ---- */

/* Replaces whole columns, or the rows that object->indices or its keys name. */
scast_status scast_update(scast_client *client, const scast_object *object);

/* Replaces object->count rows, from row offset on. */
scast_status scast_update_rows(scast_client *client, const scast_object *object, size_t offset);

scast_status scast_append(scast_client *client, const scast_object *object);

/* args: duration, loop, easing. */
scast_status scast_animate(scast_client *client, const scast_object *object, const scast_arg *args);

/* scast_call without the wait, as for "step". */
scast_status scast_send(scast_client *client, const char *method, const scast_arg *args);

/* ---- Answers and events ---- */

/* The name of the next event that "subscribe" asked for, or NULL if none comes within that time.
 * With 0 it never waits. */
const char *scast_event(scast_client *client, double seconds);

/* These read the last answer or event, which lasts until the next call that waits or gives an
 * event. A path is keys and places joined by dots, as in "hit.index" or "hits.0.id". */

/* NaN if there is none. A boolean is 0 or 1. */
double scast_answer_number(scast_client *client, const char *path);
/* Copies as many of a list's or an array's numbers as fit, and returns how many it has. */
size_t scast_answer_numbers(scast_client *client, const char *path, size_t room, double *values);
/* These two are exact. The first gives `otherwise` unless there is a whole number, and the second 0
 * unless all are whole. An unsigned one of 2^63 or more keeps its bits: cast it to uint64_t. */
int64_t scast_answer_integer(scast_client *client, const char *path, int64_t otherwise);
size_t scast_answer_integers(scast_client *client, const char *path, size_t room, int64_t *values);
/* NULL if there is none. */
const char *scast_answer_text(scast_client *client, const char *path);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
