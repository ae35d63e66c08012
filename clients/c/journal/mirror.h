// A client's copy of its own part of the scene, which the server's code edits.
#pragma once

#include "clients/c/journal/msgpack_fields.h"
#include "protocol/msgpack_writer.h"
#include "server/methods/batch.h"
#include "server/scene/scene_state.h"

// In the order in which they are restored.
typedef enum ResourceKind {
    RESOURCE_SUBSCRIPTION,
    RESOURCE_CLOCK,
    RESOURCE_TEXTURE, // these two are in the order of AssetKind
    RESOURCE_MESH,
    RESOURCE_OBJECT,
    RESOURCE_CONTROL,
    RESOURCE_SERIES,
    RESOURCE_VIEW,
    RESOURCE_CAMERA,
    RESOURCE_TIMELINE,
} ResourceKind;

static inline bool resource_is_asset(ResourceKind kind) {
    return kind == RESOURCE_TEXTURE || kind == RESOURCE_MESH;
}

static inline ResourceKind asset_resource(const Asset *asset) {
    return (ResourceKind)(RESOURCE_TEXTURE + (int)asset->kind);
}

typedef enum Freshness { FRESH, STALE, RESENT } Freshness;

// An object as it was before calls that name an asset which the mirror lacks.
typedef struct Undo {
    Sprites *sprites; // NULL if there was none
    const Text *texture;
    bool edited; // by other calls since
} Undo;

// What a summary sends whole. It lasts while the mirror has it, the server may, or a Touch names
// it.
typedef struct Resource {
    HashEntry entry;
    ListNode link;
    ResourceKind kind;
    Text id; // empty for a setting
    size_t touches;
    bool on_server;
    Freshness freshness;
    bool misplaced;  // sent again, it must come after the objects that are there
    bool replaces;   // the client has emptied this series, so other clients' samples do not stay
    uint64_t placed; // rises with each object that the server has put last
    size_t item;     // for a summary that is being made
    // An asset or the subscription is kept as its call, a reference-counted block. `accepted` is
    // the last texture that the server could decode.
    const MsgpackWriter *call, *accepted;
    Undo *undo; // of an object that names an asset which may not exist
} Resource;

// What one call has done to one resource.
typedef struct Touch {
    Resource *resource; // or NULL
    uint32_t call;      // its place in its batch
    MethodId method;
    bool accepted;      // by the mirror; if not, the server decides
    bool whole, is_new; // it sets all of the resource; which also comes last in order
    const Error *error; // or NULL: what to report if the server never sees the call
} Touch;

// A call that reaches beyond the mirror, so that no summary can stand for it.
typedef struct ForeignCall {
    const MsgpackWriter *call; // a reference-counted notification
    uint64_t signature;        // if not 0, a later call with the same one sets all that this does
    MethodId method;
    bool is_early_part, sweeps;
} ForeignCall;

// Zeroed, it is empty.
typedef struct Effects {
    DYN_ARRAY(Touch) touches;
    DYN_ARRAY(ForeignCall) foreign;
    bool marks;  // it has a `step`
    bool asks;   // it is no change
    bool failed; // memory ran out, so the lists are not whole
} Effects;

typedef struct Mirror {
    Scene scene;
    Multipart multipart;
    Batch batch;
    HashTable table;
    ListNode resources;
    size_t unfresh;
    uint64_t view_keys;                      // a bit for each that the client has set
    Arg timeline[METHOD_TIMELINE_KEY_COUNT]; // a server keeps it with the connection
    bool at_mark;                            // the picture is as the last `step` left it
    bool owns_clock;                         // the client was the last to set it
    double own_rate;
    bool has_followed;  // so the camera's place has come from an object
    bool lost_followed; // that object has gone in this step, and the camera stays where it was
} Mirror;

// It must stay at its address.
void mirror_init(Mirror *mirror);
void mirror_finish(Mirror *mirror);

// Applies the message that `bytes` begin with, and returns its size. They lie in `block`.
size_t mirror_apply(Mirror *mirror, Text bytes, const void *block, Effects *effects);
// Adds a touch that holds its resource.
void effects_add(Effects *effects, Touch touch);
void effects_finish(Effects *effects, Mirror *mirror);

// NULL if there is none, or if it was to be made and memory has run out.
Resource *mirror_resource(Mirror *mirror, ResourceKind kind, Text id, bool make);
bool mirror_has(const Mirror *mirror, const Resource *resource);
void mirror_set_freshness(Mirror *mirror, Resource *resource, Freshness freshness);
void resource_release(Mirror *mirror, Resource *resource);
// Takes over `call`. Either may be NULL.
void resource_keep_call(Resource *resource, const MsgpackWriter *call);
void mirror_merge_timeline(Mirror *mirror, const Arg *args);
// The animations that have ended by now are not announced again after a restore.
void mirror_pass_endings(Mirror *mirror);

// The server has accepted the last call that touches the resource.
void mirror_confirm(Mirror *mirror, Resource *resource, const msgpack_object *result);
// Whether a refusal is of a mistake that the mirror could not see: a damaged image, or an asset
// that no client has made. If so, and no other call touches the resource, it is taken back.
bool mirror_retract(Mirror *mirror, Resource *resource, const Error *error);
// Takes in what a person has changed. False if it does not fit the client's own control.
bool mirror_observe(Mirror *mirror, Text event, const msgpack_object *fields);
