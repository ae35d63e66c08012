#include "server/record/player.h"

#include "base/log.h"
#include "protocol/methods.h"
#include "server/record/keyframe.h"
#include "server/scene/fit.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// A keyframe is due once replaying from the last would cost several times as much as loading it.
// So a seek's cost follows the size of the scene, not the length of the recording.
enum { KEYFRAME_RATIO = 4, LEAST_KEYFRAME_COST = 1 << 16, CALL_COST = 1024 };
#define ADVANCE_SECONDS 0.02
#define FRAMING_SECONDS 0.1

bool player_init(Player *player, FILE *file, Error *error) {
    *player = (Player){0};
    return reader_init(&player->reader, file, error);
}

void player_finish(Player *player) {
    reader_finish(&player->reader);
    if (player->scratch)
        fclose(player->scratch);
    stage_release(&player->recorded);
    VECTOR_FINISH(&player->steps);
    VECTOR_FINISH(&player->keyframes);
    VECTOR_FINISH(&player->framings);
}

// By default /var/tmp, because /tmp is often held in memory.
static FILE *open_scratch(void) {
    signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is then an error like a full disk
    const char *folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/spritecast-XXXXXX", folders[i] ? folders[i] : "");
        int descriptor = folders[i] ? mkstemp(path) : -1;
        if (descriptor >= 0) {
            unlink(path);
            return fdopen(descriptor, "w+b");
        }
    }
    return NULL;
}

// Returns what it would cost to load, or UINT64_MAX if no more can be saved.
static uint64_t add_keyframe(Player *player) {
    if (!player->scratch)
        player->scratch = open_scratch();
    Keyframe keyframe = {{player->reader.offset, player->duration},
                         player->scratch ? ftello(player->scratch) : 0};
    if (player->scratch && keyframe_save(player->scene, player->scratch) &&
        VECTOR_PUSH(&player->keyframes, keyframe))
        return (uint64_t)(ftello(player->scratch) - keyframe.saved_at);
    log_line("there is no room for scratch data (see TMPDIR), so seeking will be slow");
    return UINT64_MAX;
}

// Moves the automatic camera as if a frame were drawn here. False when memory runs out.
static bool add_framing(Player *player) {
    Scene *scene = player->scene;
    size_t count = player->framings.count;
    Framing framing = {player->reader.offset,
                       count ? player->framings.items[count - 1].camera : scene->stage.camera};
    return player->has_refits || scene->stage.camera_set ||
           !scene_keep_in_view(scene, &framing.camera, count, scene->width, scene->height) ||
           VECTOR_PUSH(&player->framings, framing);
}

static void apply_framing(const Player *player) {
    Stage *stage = &player->scene->stage;
    size_t count = player->has_refits || stage->camera_set ? 0 : player->framings.count;
    while (count && player->framings.items[count - 1].offset > player->reader.offset)
        count--;
    if (count) {
        stage->camera = player->framings.items[count - 1].camera;
        stage->camera_fitted = true;
    }
}

bool player_load(Player *player, Scene *scene, Error *error) {
    Reader *reader = &player->reader;
    uint64_t cost = 0, load_cost = 0;
    double framed = 0;
    player->scene = scene;
    for (const RecordHeader *record; (record = reader_peek(reader, error));) {
        if (!reader_apply(reader, scene, error))
            break;
        player->duration = MAX(player->duration, record->moment);
        player->has_refits |= record->kind == RECORD_REFIT;
        if (scene->stage.steps ? player->steps.count < scene->stage.steps
                               : record->moment >= framed + FRAMING_SECONDS) {
            framed = record->moment;
            if (!add_framing(player))
                return NO_MEMORY(error);
        }
        while (player->steps.count < scene->stage.steps)
            if (!VECTOR_PUSH(&player->steps, (Place){reader->offset, record->moment}))
                return NO_MEMORY(error);
        cost += record->size + CALL_COST;
        if (cost > LEAST_KEYFRAME_COST && cost / KEYFRAME_RATIO > load_cost) {
            load_cost = add_keyframe(player);
            cost = 0;
        }
    }
    reader->end = reader->offset;
    player->astray = true;
    Error damage = *error;
    *error = (Error){0};
    if (damage.code != ERROR_LIMIT_EXCEEDED && !player_seek_time(player, 0, error))
        return false;
    *error = damage;
    return damage.code != ERROR_LIMIT_EXCEEDED;
}

static bool is_within(Place place, Place goal) {
    return place.offset <= goal.offset && place.moment <= goal.moment;
}

// Goes to the best place from which to replay to the goal: here, a keyframe or the start.
static bool approach(Player *player, Place goal, Error *error) {
    size_t low = 0, high = player->keyframes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (is_within(player->keyframes.items[middle].place, goal))
            low = middle + 1;
        else
            high = middle;
    }
    Place start = low ? player->keyframes.items[low - 1].place : (Place){sizeof(FileHeader), 0};
    Place here = {player->reader.offset, player->applied};
    // Just short of a keyframe, playing on is cheaper than loading it.
    uint64_t gap = start.offset - (low > 1 ? player->keyframes.items[low - 2].place.offset : 0);
    if (!player->astray && is_within(here, goal) &&
        here.offset + gap / KEYFRAME_RATIO >= start.offset)
        return true;
    Scene *scene = player->scene;
    reader_move(&player->reader, start.offset);
    player->applied = start.moment;
    if (low)
        return (!fseeko(player->scratch, player->keyframes.items[low - 1].saved_at, SEEK_SET) &&
                keyframe_load(scene, player->scratch)) ||
               NO_MEMORY(error);
    scene_finish(scene);
    scene->stage = stage_default(0);
    return true;
}

static void copy_camera(Stage *to, const Stage *from) {
    to->camera = from->camera;
    to->camera_set = from->camera_set;
    to->camera_fitted = from->camera_fitted;
    to->aspect = from->aspect;
    to->followed_row = from->followed_row;
    mem_retain(from->followed);
    mem_release(to->followed);
    to->followed = from->followed;
}

static void swap(void *a, void *b, size_t size) {
    for (char *x = a, *y = b, *end = x + size; x < end; x++, y++) {
        char byte = *x;
        *x = *y;
        *y = byte;
    }
}

// `own` is left with whatever it replaces.
static void restore_own(const Player *player, Stage *own) {
    Stage *stage = &player->scene->stage;
    for (int key = 0; key < VIEW_COUNT; key++) {
        Member member = VIEW_MEMBERS[key];
        if (player->own_view & 1U << key)
            swap(member_at(&stage->backdrop, member), member_at(&own->backdrop, member),
                 member.size);
    }
    backdrop_settle(&stage->backdrop);
    if (player->own_camera)
        copy_camera(stage, own);
    else
        apply_framing(player);
}

static bool go_to(Player *player, Place goal, double deadline, Error *error) {
    Scene *scene = player->scene;
    Reader *reader = &player->reader;
    Stage own = scene->stage;
    stage_retain(&own);
    copy_camera(&scene->stage, &player->recorded);
    player->moment = goal.moment;
    bool ok = approach(player, goal, error);
    for (const RecordHeader *record; ok && reader->offset < goal.offset &&
                                     (record = reader_peek(reader, error)) &&
                                     record->moment <= goal.moment;) {
        ok = reader_apply(reader, scene, error);
        player->applied = record->moment;
        if (seconds_now() > deadline) {
            player->moment = record->moment;
            break;
        }
    }
    player->astray = error->code;
    copy_camera(&player->recorded, &scene->stage);
    restore_own(player, &own);
    stage_release(&own);
    scene_tick(scene, player->moment);
    scene->version++;
    return !error->code;
}

bool player_seek_time(Player *player, double moment, Error *error) {
    return go_to(player, (Place){UINT64_MAX, CLAMP(moment, 0, player->duration)}, INFINITY, error);
}

bool player_seek_step(Player *player, double step, Error *error) {
    if (!player->steps.count)
        return player_seek_time(player, step > 0 ? player->duration : 0, error);
    return go_to(player,
                 player->steps.items[(size_t)CLAMP(step, 0, (double)(player->steps.count - 1))],
                 INFINITY, error);
}

bool player_advance(Player *player, double wall, Error *error) {
    double moment =
        CLAMP(player->moment + player->rate * (wall - player->wall), 0, player->duration);
    player->wall = wall;
    if (player->rate == 0)
        return true;
    bool ok = go_to(player, (Place){UINT64_MAX, moment},
                    player->rate > 0 ? wall + ADVANCE_SECONDS : INFINITY, error);
    if (!ok || (player->rate > 0 ? player->reader.offset == player->reader.end : moment == 0))
        player->rate = 0;
    return ok;
}
