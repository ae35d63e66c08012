// Follow mode: the participants who watch a scene, each with a viewport. The leader's moves are the
// scene's camera. Anyone else shares that camera until they or the leader move, and has their own
// from then on, unless they choose to follow.
#pragma once

#include "server/viewport/viewport.h"

// Zeroed, they have not joined: like any plain client, they see and move the scene's camera.
typedef struct Participant {
    ListNode link; // in Participants.all
    Viewport viewport;
    bool follows;
    bool in_past;          // of a live run, where even a leader's moves are theirs alone
    uint64_t moves_missed; // of the scene's camera, while their viewport was detached
} Participant;

typedef struct Participants {
    ListNode all; // in the order of arrival
    size_t count;
    Participant *leader; // NULL if there is nobody
} Participants;

typedef enum Role { ROLE_LEADER, ROLE_FOLLOWER, ROLE_FREE } Role;

static inline bool participant_has_joined(const Participant *participant) {
    return participant->link.next;
}

void participants_init(Participants *participants);
// These do nothing for one who has already joined, or has not.
void participants_join(Participants *participants, Participant *participant);
void participants_leave(Participants *participants, Participant *participant);
// The scene's camera is the caller's to move.
void participants_set_leader(Participants *participants, Participant *participant);
void participants_follow(Participants *participants, Participant *participant, bool follows);

// One who has not joined counts as a leader.
Role participant_role(const Participants *participants, const Participant *participant);
// Whether they have joined, and are not alone.
bool participants_has_others(const Participants *participants, const Participant *participant);

// Before `mover` moves the scene's camera: keeps the others' cameras where they are.
void participants_before_move(Participants *participants, const Participant *mover,
                              const Scene *scene);
// Gives everyone the scene's camera.
void participants_attach_all(Participants *participants);
