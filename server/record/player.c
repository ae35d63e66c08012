#include "server/record/player.h"

#include "base/log.h"
#include "base/platform/clock.h"
#include "base/platform/file.h"
#include "server/record/keyframe.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

// A keyframe is due once replaying from the last would cost several times as much as loading it.
// So a seek's cost follows the size of the scene, not the length of the recording.
#define KEYFRAME_RATIO 2.5
enum { LEAST_KEYFRAME_COST = 1 << 16, CALL_COST = 1024 };
#define ADVANCE_SECONDS 0.02

bool player_init(Player *player, FILE *file, Error *error) {
    *player = (Player){0};
    return reader_init(&player->reader, file, error);
}

void player_finish(Player *player) {
    reader_finish(&player->reader);
    if (player->scratch)
        fclose(player->scratch);
    settings_release(&player->recorded);
    mem_release(player->series);
    DYN_ARRAY_FINISH(&player->steps.marks);
    DYN_ARRAY_FINISH(&player->keyframes);
    DYN_ARRAY_FINISH(&player->numberings);
}

// Returns what it would cost to load, or UINT64_MAX if no more can be saved.
static uint64_t add_keyframe(Player *player) {
    if (!player->scratch)
        player->scratch = file_scratch();
    Keyframe keyframe = {{player->reader.offset, player->duration},
                         player->scratch ? file_offset(player->scratch) : 0};
    if (player->scratch && keyframe_save(player->scene, player->scratch) &&
        DYN_ARRAY_PUSH(&player->keyframes, keyframe))
        return file_offset(player->scratch) - keyframe.saved_at +
               (uint64_t)player->scene->node_ids.count * CALL_COST;
    log_line("there is no room for scratch data (see TMPDIR), so seeking will be slow");
    return UINT64_MAX;
}

// The step marks so far, or the refit periods of a recording that has none.
static uint64_t marks(const Scene *scene, double moment) {
    return scene->settings.steps ? scene->settings.steps
                                 : (uint64_t)fmin(moment / REFIT_SECONDS, 0x1p62);
}

// Applies the next record. A recording that holds no refits gets them at its marks: at fewer, if
// they would cost more than its records. That depends on the place alone, so any seek agrees.
static bool apply_record(Player *player, Error *error) {
    enum { CHEAP_REFIT = 1 << 14, ROW_COST = 4 };
    Scene *scene = player->scene;
    double moment = player->reader.next.moment;
    uint64_t before = marks(scene, player->applied);
    bool ok = reader_apply(&player->reader, scene, error);
    player->applied = moment;
    uint64_t after = marks(scene, moment);
    if (!ok || after == before || player->has_refits)
        return ok;
    uint64_t cost = scene->node_ids.count * REFIT_OBJECT_COST + scene->sprite_count * ROW_COST;
    uint64_t stride = 1 + cost / MAX(player->reader.offset / (after + 1), CHEAP_REFIT);
    if (after / stride != before / stride)
        scene_refit(scene);
    return true;
}

// What has been replayed since the last keyframe.
typedef struct ReplayCost {
    uint64_t since_keyframe, keyframe_cost;
} ReplayCost;

// Notes a record that has just been applied. False when memory runs out.
static bool survey_record(Player *player, ReplayCost *survey, const RecordHeader *record) {
    player->duration = MAX(player->duration, record->moment);
    if (record->kind == RECORD_REFIT && !player->has_refits) {
        player->has_refits = true;
        player->keyframes.count = 0; // they hold refits that were never made
    }
    survey->since_keyframe += record->size + CALL_COST;
    StepMark mark = {{player->reader.offset, record->moment}, player->scene->settings.steps};
    if (mark.count > player->steps.count && !DYN_ARRAY_PUSH(&player->steps.marks, mark))
        return false;
    player->steps.count = mark.count;
    if (!replay_between_parts(&player->reader.replay) &&
        survey->since_keyframe > LEAST_KEYFRAME_COST &&
        (double)survey->since_keyframe / KEYFRAME_RATIO > (double)survey->keyframe_cost) {
        survey->keyframe_cost = add_keyframe(player);
        survey->since_keyframe = 0;
    }
    return true;
}

bool player_load(Player *player, Scene *scene, Error *error) {
    Reader *reader = &player->reader;
    ReplayCost survey = {0};
    player->scene = scene;
    for (const RecordHeader *record;
         (record = reader_peek(reader, error)) && apply_record(player, error);)
        if (!survey_record(player, &survey, record))
            return NO_MEMORY(error);
    reader_drop_parts(reader);
    player->series = mem_retain(scene->settings.series);
    reader->end = reader->offset;
    player->inconsistent = true;
    Error damage = *error;
    *error = (Error){0};
    bool ok = damage.code != ERROR_LIMIT_EXCEEDED && player_seek_time(player, 0, error);
    while (ok && player->seeking)
        ok = player_advance(player, player->wall, error);
    if (!error->code)
        *error = damage;
    return ok;
}

static bool is_within(PlayPosition place, PlayPosition goal) {
    return place.offset <= goal.offset && place.moment <= goal.moment;
}

static bool has_own_follow(const Player *player, const SceneSettings *own) {
    return player->own_camera && !player->shares_follow && own->followed;
}

static size_t own_row(const Player *player) {
    size_t count = player->numberings.count;
    while (count && player->numberings.items[count - 1].offset > player->reader.offset)
        count--;
    return count ? player->numberings.items[count - 1].row : player->first_row;
}

// Applies a record, and notes what it does to the sprite that `own` follows.
static bool apply_and_number(Player *player, SceneSettings *own, Error *error) {
    Scene *scene = player->scene;
    Reader *reader = &player->reader;
    if (!has_own_follow(player, own) || reader->offset < player->numbered_to)
        return apply_record(player, error);
    size_t row = scene->tracked.row = own_row(player);
    const Node *node = scene_find(scene, *own->followed);
    if (node) // it stays here if the sprite goes
        camera_follow(&own->camera, node->sprites, row, reader->next.time);
    scene->tracked.id = own->followed;
    bool ok = apply_record(player, error);
    scene->tracked.id = NULL;
    if (ok && scene->tracked.row != row &&
        !DYN_ARRAY_PUSH(&player->numberings, (Numbering){reader->offset, scene->tracked.row}))
        return NO_MEMORY(error);
    player->numbered_to = reader->offset;
    return ok;
}

// Goes to the best place from which to replay to the goal: here, a keyframe or the start.
// It skips no record from `unskipped` on.
static bool seek_start(Player *player, PlayPosition goal, uint64_t unskipped, Error *error) {
    PlayPosition latest = {MIN(goal.offset, unskipped), goal.moment};
    size_t low = 0, high = player->keyframes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (is_within(player->keyframes.items[middle].place, latest))
            low = middle + 1;
        else
            high = middle;
    }
    PlayPosition start =
        low ? player->keyframes.items[low - 1].place : (PlayPosition){sizeof(FileHeader), 0};
    PlayPosition here = {player->reader.offset, player->applied};
    // Just short of a keyframe, playing on is cheaper than loading it.
    uint64_t gap = start.offset - (low > 1 ? player->keyframes.items[low - 2].place.offset : 0);
    if (!player->inconsistent && is_within(here, goal) &&
        here.offset + (uint64_t)((double)gap / KEYFRAME_RATIO) >= start.offset)
        return true;
    Scene *scene = player->scene;
    reader_move(&player->reader, start.offset);
    reader_drop_parts(&player->reader);
    player->applied = start.moment;
    if (low)
        return (file_seek(player->scratch, player->keyframes.items[low - 1].saved_at) &&
                keyframe_load(scene, player->scratch)) ||
               NO_MEMORY(error);
    scene_finish(scene);
    scene->settings = settings_default(0);
    return true;
}

static void copy_camera(SceneSettings *to, const SceneSettings *from) {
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
static void restore_own(const Player *player, SceneSettings *own) {
    SceneSettings *settings = &player->scene->settings;
    for (int key = 0; key < VIEW_COUNT; key++) {
        Member member = VIEW_MEMBERS[key];
        if (player->own_view & 1U << key)
            swap(member_at(&settings->view_settings, member),
                 member_at(&own->view_settings, member), member.size);
    }
    view_settings_derive(&settings->view_settings);
    if (player->own_camera)
        copy_camera(settings, own);
}

// The recorded calls may also change which sprite that is.
static void share_follow(const Player *player) {
    const SceneSettings *recorded = &player->recorded;
    SceneSettings *settings = &player->scene->settings;
    follow_set(settings, mem_retain(recorded->followed), recorded->followed_row);
    // Where the recorded one has stayed, if its sprite has gone.
    camera_aim(&settings->camera, camera_without_rect(&recorded->camera, 1, 1).target);
}

void player_take_camera(Player *player, bool follows) {
    if (follows || !player->own_camera || player->shares_follow) {
        DYN_ARRAY_FINISH(&player->numberings);
        player->first_row = player->scene->settings.followed_row;
        player->numbered_to = player->reader.offset;
    }
    player->shares_follow =
        (player->shares_follow || !player->own_camera) && !follows && follow_is_live(player->scene);
    player->own_camera = true;
}

void player_release_camera(Player *player) {
    player->own_camera = false;
    copy_camera(&player->scene->settings, &player->recorded);
    player->scene->version++;
}

// Stops at the deadline, with `seeking` set.
static bool go_to(Player *player, PlayPosition goal, double deadline, Error *error) {
    Scene *scene = player->scene;
    Reader *reader = &player->reader;
    SceneSettings own = scene->settings;
    settings_retain(&own);
    copy_camera(&scene->settings, &player->recorded);
    player->moment = goal.moment;
    player->goal = goal;
    player->seeking = false;
    bool follows = has_own_follow(player, &own);
    bool ok = seek_start(player, goal, follows ? player->numbered_to : UINT64_MAX, error);
    for (const RecordHeader *record; ok && reader->offset < goal.offset &&
                                     (record = reader_peek(reader, error)) &&
                                     record->moment <= goal.moment;) {
        ok = apply_and_number(player, &own, error);
        if (ok && reader->offset < goal.offset && seconds_now() > deadline) {
            player->seeking = true;
            player->moment = record->moment;
            break;
        }
    }
    player->inconsistent = error->code;
    copy_camera(&player->recorded, &scene->settings);
    if (follows)
        own.followed_row = own_row(player);
    restore_own(player, &own);
    settings_release(&own);
    scene_tick(scene, player->moment);
    scene->version++;
    if (player->own_camera && player->shares_follow)
        share_follow(player);
    return !error->code;
}

static bool seek(Player *player, PlayPosition goal, Error *error) {
    return go_to(player, goal, seconds_now() + ADVANCE_SECONDS, error);
}

bool player_seek_time(Player *player, double moment, Error *error) {
    return seek(player, (PlayPosition){UINT64_MAX, CLAMP(moment, 0, player->duration)}, error);
}

// The first mark that is of this step or a later one.
static size_t find_mark(const Player *player, double step) {
    const StepMark *marks = player->steps.marks.items;
    size_t low = 0, high = player->steps.marks.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((double)marks[middle].count <= step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

PlayPosition player_step_place(const Player *player, double step) {
    return player->steps.marks.items[find_mark(player, step)].place;
}

double player_step_at_or_before(const Player *player, double step) {
    const StepMark *marks = player->steps.marks.items;
    size_t mark = find_mark(player, step);
    if ((double)marks[mark].count - 1 <= step)
        return step;
    return mark ? (double)marks[mark - 1].count - 1 : -1;
}

bool player_seek_step(Player *player, double step, Error *error) {
    if (!player->steps.count)
        return player_seek_time(player, step > 0 ? player->duration : 0, error);
    return seek(player, player_step_place(player, step), error);
}

void player_abandon_seek(Player *player) {
    player->seeking = false;
}

bool player_advance(Player *player, double wall, Error *error) {
    double moment =
        CLAMP(player->moment + player->rate * (wall - player->wall), 0, player->duration);
    player->wall = wall;
    if (!player->seeking && player->rate == 0)
        return true;
    bool playing = !player->seeking;
    bool ok = seek(player, playing ? (PlayPosition){UINT64_MAX, moment} : player->goal, error);
    if (playing && player->rate > 0) // it plays more slowly rather than stall
        player->seeking = false;
    bool ended = player->rate > 0 ? player->reader.offset == player->reader.end : moment == 0;
    if (!ok || (playing && ended))
        player->rate = 0;
    return ok;
}
