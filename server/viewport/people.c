#include "server/viewport/people.h"

static bool has_joined(const Person *person) {
    return person->link.next;
}

// Everyone's controls show the roles.
static void note_roles_changed(People *people) {
    LIST_EACH(link, &people->all)
        CONTAINER(link, Person, link)->viewport.version++;
}

void people_init(People *people) {
    *people = (People){0};
    list_init(&people->all);
}

void people_join(People *people, Person *person) {
    if (has_joined(person))
        return;
    list_append(&people->all, &person->link);
    people->count++;
    people_set_leader(people, people->leader ? people->leader : person);
}

void people_leave(People *people, Person *person) {
    if (!has_joined(person))
        return;
    list_remove(&person->link);
    if (!--people->count)
        people->leader = NULL;
    else if (people->leader == person)
        people_set_leader(people, CONTAINER(people->all.next, Person, link));
    else
        note_roles_changed(people);
}

void people_set_leader(People *people, Person *person) {
    if (!has_joined(person))
        return;
    people->leader = person;
    person->follows = false;
    note_roles_changed(people);
}

void people_follow(People *people, Person *person, bool follows) {
    if (person_role(people, person) == ROLE_LEADER)
        return;
    person->follows = follows;
    person->viewport.version++;
    if (follows)
        viewport_attach(&person->viewport);
}

Role person_role(const People *people, const Person *person) {
    if (!has_joined(person) || people->leader == person)
        return ROLE_LEADER;
    return person->follows ? ROLE_FOLLOWER : ROLE_FREE;
}

bool people_has_company(const People *people, const Person *person) {
    return has_joined(person) && people->count > 1;
}

void people_before_move(People *people, const Person *mover, const Scene *scene) {
    LIST_EACH(link, &people->all) {
        Person *person = CONTAINER(link, Person, link);
        if (person == people->leader) {
            viewport_attach(&person->viewport);
        } else if (person->viewport.detached || (has_joined(mover) && !person->follows)) {
            viewport_detach(&person->viewport, scene);
            person->moves_missed++;
        }
    }
}

void people_attach_all(People *people) {
    LIST_EACH(link, &people->all)
        viewport_attach(&CONTAINER(link, Person, link)->viewport);
}
