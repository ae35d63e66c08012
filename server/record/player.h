// Plays a recording into a scene, with seeking in both directions.
#pragma once

#include "server/record/reader.h"

typedef struct Numbering {
    uint64_t offset; // from which it holds
    size_t row;
} Numbering;

typedef struct Player {
    Reader reader;
    Scene *scene;
    double moment, duration, rate;
    double wall;    // when `moment` held
    double applied; // the moment of the last record applied
    RecordingIndex index;
    const SeriesSet *series; // as they are at the end
    FILE *scratch;           // has the keyframes of format 1, as a recording of format 2
    BlockReader *scratch_reader;
    Error damage;      // the last that was met
    PlayPosition goal; // while `seeking`
    bool seeking;
    bool by_steps; // a person plays it, so steps that would flash past are slowed down
    double steps_due;
    bool inconsistent; // a failure left the scene in no recorded state

    // What a client or a person has set wins over the recording.
    bool own_camera;
    bool shares_follow; // that camera still follows what the recorded one does
    unsigned own_view;  // a bit for each key of `view`
    // The sprite that it follows otherwise: its row as it was set, and as the records from there up
    // to `numbered_to` have changed it.
    size_t first_row;
    DYN_ARRAY(Numbering) numberings;
    uint64_t numbered_to;
    bool has_refits;        // any record is a RECORD_REFIT
    SceneSettings recorded; // only its camera
} Player;

// Reads the header. The player must be finished even if this fails.
bool player_init(Player *player, FILE *file, Error *error);
// Finds the recording's steps and its end, and stops at its start. Damage is logged and noted as it
// is met, here or later, and only a lack of memory is an error.
bool player_load(Player *player, Scene *scene, Error *error);
void player_finish(Player *player);

// Where a step ends, or the next one if its number was skipped. The recording must have steps.
PlayPosition player_step_place(const Player *player, double step);
// A recording may skip numbers, as `drop` does. -1 if it has no mark so early.
double player_step_at_or_before(const Player *player, double step);
// Both clamp to the ends, and replace any earlier seek. They do only a short while of work, and
// while player_seeking(), player_advance() does the rest.
bool player_seek_time(Player *player, double moment, Error *error);
bool player_seek_step(Player *player, double step, Error *error);
static inline bool player_seeking(const Player *player) {
    return player->seeking;
}
// Stays where the seek has come to.
void player_abandon_seek(Player *player);
// Goes back to the camera of the recording.
void player_release_camera(Player *player);
// After a client or a person has set the camera, and perhaps said what it `follows`.
void player_take_camera(Player *player, bool follows);
// Plays on to the wall time, as far as a short while of work gets. At an end it pauses.
bool player_advance(Player *player, double wall, Error *error);
