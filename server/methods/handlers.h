// What the files behind dispatch.h share. Each function that returns bool sets the error with
// false.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/methods/transaction.h"
#include "server/scene/rebase_motion.h"

typedef bool (*Change)(Scene *scene, const Arg *args, MsgpackWriter *result, Error *error);
#define CHANGE(name) bool name(Scene *scene, const Arg *args, MsgpackWriter *result, Error *error)

CHANGE(change_create);
CHANGE(change_update);
CHANGE(change_append);
CHANGE(change_animate);
CHANGE(change_remove);
CHANGE(change_texture);
CHANGE(change_mesh);
CHANGE(change_camera);
CHANGE(change_view);
CHANGE(change_clock);
CHANGE(change_step);
CHANGE(change_samples);
CHANGE(change_control);
bool remove_control(Scene *scene, Text id, Error *error);

// The message that a call came in.
typedef struct Source {
    Arena *arena;
    const void *bytes;
    size_t size;
    const void *early_stats;
    bool for_mirror; // see change_prepare_for_mirror()
    bool updates;
} Source;

// A column of `sprites` or `data`, ready to go into an object.
typedef struct Prepared {
    const Rows *rows;
    const StringTable *texts; // what the rows are codes into, or NULL
    bool integers, coded, times;
} Prepared;

// Each leaves its products in `prepared`: a Prepared for a column, size_t for indices, a Texture
// or a Mesh for its `id`, and for a key whose member is a pointer, that block.
bool prepare_sprites(const Arg *sprites, const Source *source, Error *error);
bool prepare_data(const Arg *data, const Source *source, Error *error);
bool prepare_data_column(Arg *arg, const char *path, const Source *source, Error *error);
bool prepare_indices(Arg *indices, const Source *source, Error *error);
bool prepare_style(const Arg *style, const Source *source, Error *error);
bool prepare_history(Arg *history, const Source *source, Error *error);
bool prepare_where(Arg *where, const Source *source, Error *error);
bool prepare_view(Arg *args, const Source *source, Error *error);
bool prepare_texture(Arg *args, const Source *source, Error *error);
bool prepare_mesh(Arg *args, const Source *source, Error *error);
bool prepare_samples(Arg *args, const Source *source, Error *error); // a Series, for its `name`
// Takes over a new block as the product. False if it is NULL.
bool prepare_block(Arg *arg, const void *block, const Source *source, Error *error);
// The parts of those that columns share. Without `width`, a row has as many numbers as were sent.
bool prepare_numbers(Prepared *column, const Array *array, int width, const Source *source,
                     Error *error);
bool prepare_colors(Prepared *column, const Array *array, const Source *source, Error *error);
bool prepare_colormap(Arg *arg, const Source *source, Error *error);
bool prepare_texts(Prepared *column, const msgpack_object *value, const char *path, bool sorted,
                   const Source *source, Error *error);

// These take the Arg of a map, which may be absent. The checks come first, and change nothing.
bool txn_check_style(const Transaction *txn, const Arg *style);
bool txn_check_transform(const Transaction *txn, const Arg *transform);
bool txn_set_style(Transaction *txn, const Arg *style);
bool txn_set_transform(Transaction *txn, const Arg *transform);
// Whether txn_set_style() may fail, or leave `derived` behind, in an object with no
// tweens.
bool style_may_fail(const Arg *style);
// Whether it may change every row of a column.
bool style_touches_rows(const Arg *style);
void sprites_set_defaults(Sprites *sprites);
// As quaternion_normalize(), but one of unit length keeps its bits, so that it can be sent back.
bool rotation_normalize(double quaternion[4]);
bool check_one_size(const Arg *size, const Arg *size_px, const char *path, Error *error);
bool read_planes(const Arg *clip, double planes[MOST_PLANES][4], Error *error);
bool check_indices(const Arg *indices, size_t count, Error *error);

// The key with which an edit chose the rows that are in its `indices`.
static inline const char *selector_name(const Arg *args) {
    return arg_given(&args[EDIT_KEYS]) ? "keys" : "indices";
}

// The key that names a column of this object.
static inline const char *column_key(const Sprites *sprites, Column column) {
    bool px = column == COLUMN_SIZE && sprites->sizes_px;
    return SPRITES_KEYS[px ? (int)SPRITES_SIZE_PX : (int)column].name;
}
