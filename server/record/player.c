#include "server/record/player.h"

#include "base/log.h"
#include "base/platform/clock.h"
#include "base/platform/file.h"
#include "server/record/keyframe.h"
#include "server/scene/camera_fit.h"
#include "server/scene/camera_follow.h"

// In format 1, a keyframe is due once replaying from the last would cost several times as much as
// loading it. So a seek's cost follows the size of the scene, not the length of the recording.
#define KEYFRAME_RATIO 2.5
enum { LEAST_KEYFRAME_COST = 1 << 16 };
#define ADVANCE_SECONDS 0.02
#define LONGEST_STRETCH 10 // seconds, over which a quick recording's steps are spread
#define LOST "some of the recording cannot be played, as %s"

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
    mem_release(player->scratch_reader);
    index_finish(&player->index);
    DYN_ARRAY_FINISH(&player->numberings);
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

static void note_damage(Player *player, Error *error) {
    if (strcmp(error->message, player->damage.message) != 0)
        log_limited("warning: " LOST, error->message);
    player->damage = *error;
    *error = (Error){0};
}

// Format 1 has no index or keyframes, so it is replayed once to make them.
typedef struct Survey {
    BlockWriter *keyframes; // into the scratch file
    uint64_t since_keyframe, keyframe_cost;
} Survey;

// If it cannot, no more are tried.
static void add_keyframe(Player *player, Survey *survey) {
    if (!player->scratch && (player->scratch = file_scratch()))
        survey->keyframes = block_writer_create((ByteSink){put_in_file, player->scratch}, 1, 1, 0);
    const SceneState *state = survey->keyframes ? scene_state(player->scene) : NULL;
    const IndexEntry entry = {INDEX_KEYFRAME, player->reader.offset, player->index.end.moment,
                              state ? block_writer_size(survey->keyframes) : 0};
    const bool saved = state && keyframe_write(survey->keyframes, state, player->scene->wall) &&
                       block_writer_flush(survey->keyframes) && !fflush(player->scratch) &&
                       index_add(&player->index, entry);
    survey->keyframe_cost = saved ? keyframe_cost(state) : UINT64_MAX;
    survey->since_keyframe = 0;
    mem_release(state);
    if (!saved)
        log_line("there is no room for scratch data (see TMPDIR), so seeking will be slow");
}

// Notes a record that has just been applied. False when memory runs out.
static bool survey_record(Player *player, Survey *survey, StoredRecord record) {
    if (record.kind == RECORD_REFIT && !player->has_refits) {
        player->has_refits = true;
        player->index.keyframes.count = 0; // they hold refits that were never made
    }
    record.steps = player->scene->settings.steps;
    if (!index_add_record(&player->index, &record, player->reader.offset - record_length(&record),
                          0))
        return false;
    survey->since_keyframe += record_cost(record.size);
    if (!replay_between_parts(&player->reader.replay) &&
        survey->since_keyframe > LEAST_KEYFRAME_COST &&
        (double)survey->since_keyframe / KEYFRAME_RATIO > (double)survey->keyframe_cost)
        add_keyframe(player, survey);
    return true;
}

// As block_reader_index().
static bool survey_plain(Player *player, Error *error) {
    Survey survey = {0};
    for (const StoredRecord *record;
         (record = reader_peek(&player->reader, error)) && apply_record(player, error) &&
         (survey_record(player, &survey, *record) || NO_MEMORY(error));) {
    }
    mem_release(survey.keyframes);
    if (player->index.keyframes.count &&
        !(player->scratch_reader = block_reader_create(player->scratch)))
        player->index.keyframes.count = 0;
    return error->code != ERROR_LIMIT_EXCEEDED;
}

static bool seek_wholly(Player *player, double moment, Error *error) {
    bool ok = player_seek_time(player, moment, error);
    while (ok && player->seeking)
        ok = player_advance(player, player->wall, error);
    return ok;
}

bool player_load(Player *player, Scene *scene, Error *error) {
    Reader *reader = &player->reader;
    player->scene = scene;
    player->has_refits = reader->blocks;
    if (!(reader->blocks ? block_reader_index(reader->blocks, &player->index, error)
                         : survey_plain(player, error)))
        return false;
    if (error->code) {
        log_line("warning: " LOST "; the rest has %.2f s and %llu step%s", error->message,
                 player->index.end.moment, (unsigned long long)player->index.steps,
                 player->index.steps == 1 ? "" : "s");
        player->damage = *error;
        *error = (Error){0};
    }
    player->inconsistent = true;
    reader->end = MAX(player->index.end.offset, sizeof(FileHeader));
    player->duration = player->index.end.moment;
    if (reader->blocks && !seek_wholly(player, player->duration, error))
        return false;
    player->series = mem_retain(scene->settings.series);
    player->inconsistent = true;
    return seek_wholly(player, 0, error);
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

// One that is damaged is forgotten, and the scene is then inconsistent.
static bool load_keyframe(Player *player, size_t index, Error *error) {
    Keyframe *keyframe = &player->index.keyframes.items[index];
    reader_move(&player->reader, keyframe->place.offset, keyframe->saved_at);
    player->applied = keyframe->place.moment;
    BlockReader *blocks = player->reader.blocks;
    if (!blocks)
        block_reader_move(blocks = player->scratch_reader, keyframe->saved_at, sizeof(FileHeader));
    player->inconsistent = !keyframe_load(blocks, player->scene, error);
    if (!player->inconsistent || error->code == ERROR_LIMIT_EXCEEDED)
        return !player->inconsistent;
    note_damage(player, error);
    memmove(keyframe, keyframe + 1, (--player->index.keyframes.count - index) * sizeof *keyframe);
    return true;
}

// Goes to the best place from which to replay to the goal: here, a keyframe or the start.
// It skips no record from `unskipped` on.
static bool seek_start(Player *player, PlayPosition goal, uint64_t unskipped, Error *error) {
    PlayPosition latest = {MIN(goal.offset, unskipped), goal.moment};
    size_t low = 0, high = player->index.keyframes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (is_within(player->index.keyframes.items[middle].place, latest))
            low = middle + 1;
        else
            high = middle;
    }
    PlayPosition start =
        low ? player->index.keyframes.items[low - 1].place : (PlayPosition){sizeof(FileHeader), 0};
    PlayPosition here = {player->reader.offset, player->applied};
    // Just short of a keyframe, playing on is cheaper than loading it.
    uint64_t gap =
        start.offset - (low > 1 ? player->index.keyframes.items[low - 2].place.offset : 0);
    if (!player->inconsistent && is_within(here, goal) &&
        here.offset + (uint64_t)((double)gap / KEYFRAME_RATIO) >= start.offset)
        return true;
    Scene *scene = player->scene;
    if (low)
        return load_keyframe(player, low - 1, error);
    reader_move(&player->reader, start.offset, start.offset);
    player->applied = 0;
    player->inconsistent = false;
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

static void restore_own(const Player *player, const SceneSettings *own) {
    SceneSettings *settings = &player->scene->settings;
    ViewSettings *view = &settings->view_settings;
    for (int key = 0; key < VIEW_COUNT; key++) {
        const Member member = VIEW_MEMBERS[key];
        if (!(player->own_view & 1U << key))
            continue;
        members_count_references(&own->view_settings, &member, 1, true);
        members_count_references(view, &member, 1, false);
        memcpy(member_at(view, member), member_at(&own->view_settings, member), member.size);
    }
    view_settings_derive(view);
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

// Damage costs the records up to the next keyframe. A step among them stands for that, while a time
// there shows what came before.
static bool pass_damage(Player *player, PlayPosition goal, Error *error) {
    const RecordingIndex *index = &player->index;
    if (!player->reader.blocks || error->code == ERROR_LIMIT_EXCEEDED)
        return false;
    note_damage(player, error);
    size_t next = 0;
    while (next < index->keyframes.count &&
           index->keyframes.items[next].place.offset <= player->reader.offset)
        next++;
    if (next == index->keyframes.count ||
        (goal.offset == UINT64_MAX && !is_within(index->keyframes.items[next].place, goal)))
        return false;
    player->moment = MAX(player->moment, index->keyframes.items[next].place.moment);
    return load_keyframe(player, next, error);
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
    const uint64_t unskipped = follows ? player->numbered_to : UINT64_MAX;
    bool ok = seek_start(player, goal, unskipped, error);
    while (ok && !player->seeking && (player->inconsistent || reader->offset < goal.offset)) {
        if (player->inconsistent) { // a keyframe was damaged
            ok = seek_start(player, goal, unskipped, error);
            continue;
        }
        const StoredRecord *record = reader_peek(reader, error);
        if (!error->code && (!record || record->moment > goal.moment))
            break;
        if (!record || !apply_and_number(player, &own, error)) {
            ok = pass_damage(player, goal, error);
        } else if (reader->offset < goal.offset && seconds_now() > deadline) {
            player->seeking = true;
            player->moment = record->moment;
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
    const StepMark *marks = player->index.marks.items;
    size_t low = 0, high = player->index.marks.count - 1;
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
    return player->index.marks.items[find_mark(player, step)].place;
}

double player_step_at_or_before(const Player *player, double step) {
    const StepMark *marks = player->index.marks.items;
    size_t mark = find_mark(player, step);
    if ((double)marks[mark].count - 1 <= step)
        return step;
    return mark ? (double)marks[mark - 1].count - 1 : -1;
}

bool player_seek_step(Player *player, double step, Error *error) {
    if (!player->index.steps)
        return player_seek_time(player, step > 0 ? player->duration : 0, error);
    return seek(player, player_step_place(player, step), error);
}

void player_abandon_seek(Player *player) {
    player->seeking = false;
}

// How many steps a second are played at a rate of 1, or 0 if it plays by its own clock.
static double step_pace(const Player *player) {
    const double count = (double)player->index.marks.count;
    const double pace = fmax(count / LONGEST_STRETCH, 1 / STEP_SECONDS);
    return player->by_steps && count > 1 && player->duration < 0.9 * count / pace ? pace : 0;
}

static bool advance_by_steps(Player *player, double seconds, Error *error) {
    const double whole = floor(player->steps_due += seconds * player->rate * step_pace(player));
    const size_t count = player->index.marks.count;
    if (whole < 1)
        return true;
    player->steps_due -= whole;
    const double next =
        (double)find_mark(player, (double)player->scene->settings.steps) + whole - 1;
    if (next < (double)count - 1)
        return seek(player, player->index.marks.items[(size_t)next].place, error);
    player->rate = 0;
    return player_seek_time(player, player->duration, error);
}

bool player_advance(Player *player, double wall, Error *error) {
    if (!player->seeking && player->rate > 0 && step_pace(player) > 0) {
        const double seconds = wall - player->wall;
        player->wall = wall;
        return advance_by_steps(player, seconds, error);
    }
    double moment =
        CLAMP(player->moment + player->rate * (wall - player->wall), 0, player->duration);
    player->wall = wall;
    if (!player->seeking && player->rate == 0)
        return true;
    bool playing = !player->seeking;
    bool ok = seek(player, playing ? (PlayPosition){UINT64_MAX, moment} : player->goal, error);
    if (playing && player->rate > 0) // it plays more slowly rather than stall
        player->seeking = false;
    bool ended = player->rate > 0 ? player->reader.offset == player->reader.end ||
                                        (player->damage.code && moment == player->duration)
                                  : moment == 0;
    if (!ok || (playing && ended))
        player->rate = 0;
    return ok;
}
