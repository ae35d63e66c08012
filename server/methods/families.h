// What the files behind changes.h share. Each function that returns bool sets the error with false.
#pragma once

#include "server/methods/changes.h"
#include "server/scene/motion.h"

typedef bool (*Change)(Scene *scene, const Arg *args, Writer *result, Error *error);
#define CHANGE(name) bool name(Scene *scene, const Arg *args, Writer *result, Error *error)

CHANGE(change_create);
CHANGE(change_update);
CHANGE(change_append);
CHANGE(change_animate);
CHANGE(change_remove);
CHANGE(change_texture);
CHANGE(change_camera);
CHANGE(change_view);
CHANGE(change_clock);
CHANGE(change_step);

// The message that a call came in.
typedef struct Source {
    Arena *arena;
    const void *bytes;
    size_t size;
} Source;

// Each leaves its product in `prepared`: Rows for a column, size_t for indices, a List for a
// sequence or a colormap, and a Texture for the `id` of a texture.
bool prepare_columns(Arg *columns, size_t count, const Source *source, Error *error);
bool prepare_indices(Arg *indices, const Source *source, Error *error);
bool prepare_style(Arg *style, const Source *source, Error *error);
bool prepare_texture(Arg *args, const Source *source, Error *error);

// A version of an object that is being edited.
typedef struct Draft {
    Scene *scene;
    Sprites *sprites;
    NamedTexture *texture;
    Error *error;
} Draft;

// Starts from a copy of the node's version. draft_end() commits it if `ok`, and returns `ok`.
bool draft_begin(Draft *draft, Scene *scene, Node *node, Error *error);
bool draft_end(Draft *draft, Node *node, bool ok);

// These take the Args of a map, or NULL for none.
bool draft_set_style(Draft *draft, const Arg *style);
bool draft_set_transform(Draft *draft, const Arg *transform);
void sprites_set_defaults(Sprites *sprites);
bool check_one_size(const Arg *size, const Arg *size_px, const char *path, Error *error);
bool check_indices(const Arg *indices, size_t count, Error *error);

bool camera_call_sets(const Arg *args);

extern const Column COLUMN_OF_KEY[SPRITES_COUNT];
// The key that names a column of this object.
int key_of_column(const Sprites *sprites, Column column);
