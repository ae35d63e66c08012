#include "server/viewport/leader_follower.h"

// Everyone's controls show the roles.
static void note_roles_changed(Participants *participants) {
    LIST_EACH(link, &participants->all)
        CONTAINER(link, Participant, link)->viewport.version++;
}

void participants_init(Participants *participants) {
    *participants = (Participants){0};
    list_init(&participants->all);
}

void participants_join(Participants *participants, Participant *participant) {
    if (participant_has_joined(participant))
        return;
    list_append(&participants->all, &participant->link);
    participants->count++;
    participants_set_leader(participants,
                            participants->leader ? participants->leader : participant);
}

void participants_leave(Participants *participants, Participant *participant) {
    if (!participant_has_joined(participant))
        return;
    list_remove(&participant->link);
    if (!--participants->count)
        participants->leader = NULL;
    else if (participants->leader == participant)
        participants_set_leader(participants, CONTAINER(participants->all.next, Participant, link));
    else
        note_roles_changed(participants);
}

void participants_set_leader(Participants *participants, Participant *participant) {
    if (!participant_has_joined(participant))
        return;
    participants->leader = participant;
    participant->follows = false;
    note_roles_changed(participants);
}

void participants_follow(Participants *participants, Participant *participant, bool follows) {
    if (participant_role(participants, participant) == ROLE_LEADER)
        return;
    participant->follows = follows;
    participant->viewport.version++;
    if (follows)
        viewport_attach(&participant->viewport);
}

Role participant_role(const Participants *participants, const Participant *participant) {
    if (!participant_has_joined(participant) || participants->leader == participant)
        return ROLE_LEADER;
    return participant->follows ? ROLE_FOLLOWER : ROLE_FREE;
}

bool participants_has_others(const Participants *participants, const Participant *participant) {
    return participant_has_joined(participant) && participants->count > 1;
}

void participants_before_move(Participants *participants, const Participant *mover,
                              const Scene *scene) {
    LIST_EACH(link, &participants->all) {
        Participant *participant = CONTAINER(link, Participant, link);
        if (participant == participants->leader) {
            viewport_attach(&participant->viewport);
        } else if (participant->viewport.detached ||
                   (participant_has_joined(mover) && !participant->follows)) {
            viewport_detach(&participant->viewport, scene);
            participant->moves_missed++;
        }
    }
}

void participants_attach_all(Participants *participants) {
    LIST_EACH(link, &participants->all)
        viewport_attach(&CONTAINER(link, Participant, link)->viewport);
}
