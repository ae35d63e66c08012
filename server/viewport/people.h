// The people who watch one scene, each through a viewport, and who of them leads. The leader's
// moves are the scene's camera. Each other person shares that camera until they or the leader move,
// and has their own from then on, unless they choose to follow.
#pragma once

#include "server/viewport/viewport.h"

// Zeroed, they have not joined: like any plain client, they see and move the scene's camera.
typedef struct Person {
    ListNode link; // in People.all
    Viewport viewport;
    bool follows;
    uint64_t moves_missed; // of the scene's camera, while their viewport was detached
} Person;

typedef struct People {
    ListNode all; // in the order of arrival
    size_t count;
    Person *leader; // NULL if there is nobody
} People;

typedef enum Role { ROLE_LEADER, ROLE_FOLLOWER, ROLE_FREE } Role;

void people_init(People *people);
// These do nothing for one who has already joined, or has not.
void people_join(People *people, Person *person);
void people_leave(People *people, Person *person);
// The scene's camera is the caller's to move.
void people_set_leader(People *people, Person *person);
void people_follow(People *people, Person *person, bool follows);

// One who has not joined counts as a leader.
Role person_role(const People *people, const Person *person);
// Whether they have joined, and are not alone.
bool people_has_company(const People *people, const Person *person);

// Before `mover` moves the scene's camera: keeps the others' cameras where they are.
void people_before_move(People *people, const Person *mover, const Scene *scene);
// Gives everyone the scene's camera.
void people_attach_all(People *people);
