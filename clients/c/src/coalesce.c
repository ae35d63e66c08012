#include "coalesce.h"

static void note_column(scast_shape *shape, scast_entry *entry, scast_key key) {
    size_t place = 0;
    while (place < shape->count && shape->columns[place].slot != key.slot)
        place++;
    entry->recolumns |= place == shape->count || shape->columns[place].form != key.form;
    if (place == SCAST_MOST_COLUMNS)
        return;
    shape->columns[place].slot = key.slot;
    shape->columns[place].form = key.form;
    shape->count += place == shape->count;
}

void scast_shape_note(scast_shape *shape, scast_entry *entry) {
    if (entry->rows != SCAST_SAME_ROWS) {
        entry->resizes |= entry->rows != shape->rows;
        shape->rows = entry->rows;
    }
    if (entry->sweeps_columns || entry->effect != SCAST_SETS)
        shape->count = 0;
    for (size_t i = 0; i < entry->key_count; i++)
        if (entry->keys[i].slot && !entry->some_rows)
            note_column(shape, entry, entry->keys[i]);
    if (entry->rows == 0)
        shape->count = 0;
}

static bool covers(const scast_key_set *key_set, uint64_t key) {
    for (size_t i = 0; i < key_set->count; i++)
        if (key_set->keys[i] == key)
            return true;
    return false;
}

static bool is_covered(const scast_entry *entry, const scast_key_set *key_set) {
    for (const scast_key *key = entry->keys; key < entry->keys + entry->key_count; key++)
        if (!covers(key_set, key->name) && !covers(key_set, key->exact))
            return false;
    return entry->effect == SCAST_SETS;
}

static void add_keys(scast_key_set *key_set, const scast_entry *entry) {
    for (size_t i = 0; entry->effect == SCAST_SETS && i < entry->key_count; i++)
        if (key_set->count < SCAST_MOST_COVERED && !covers(key_set, entry->keys[i].exact))
            key_set->keys[key_set->count++] = entry->keys[i].exact;
}

static const scast_key *find_slot(const scast_entry *entry, uint64_t slot) {
    for (size_t i = 0; i < entry->key_count; i++)
        if (entry->keys[i].slot == slot)
            return &entry->keys[i];
    return NULL;
}

/* Whether it matters to `later` what `entry` has done to the rows and columns. */
static bool is_affected(const scast_entry *later, const scast_entry *entry) {
    bool any = entry->resizes || entry->sweeps_columns;
    if (later->target[0] != SCAST_OBJECT || later->resizes || later->sweeps_columns ||
        later->names_data || (any && later->partial))
        return true;
    for (const scast_key *key = later->keys; key < later->keys + later->key_count; key++)
        if (key->slot && (any || find_slot(entry, key->slot)))
            return true;
    return false;
}

/* A call that changes the number of rows must bring every column, so one with all of its columns
 * does too. */
static bool does_the_same(const scast_entry *later, const scast_entry *entry) {
    if (later->partial || (entry->resizes && later->rows < 0))
        return false;
    for (const scast_key *key = entry->keys; key < entry->keys + entry->key_count; key++) {
        const scast_key *same = find_slot(later, key->slot);
        if (key->slot && !(same && same->form == key->form))
            return false;
    }
    return true;
}

/* One that changes more than values may go only if the first that it affects does that too. */
static bool hand_over(const scast_entry *entry, scast_entry *later) {
    if (!entry->resizes && !entry->recolumns)
        return true;
    while (later && !is_affected(later, entry))
        later = later->newer;
    if (!later || !does_the_same(later, entry))
        return false;
    later->resizes |= entry->resizes;
    later->recolumns |= entry->recolumns;
    return true;
}

void scast_pass_init(scast_pass *pass) {
    pass->later.count = pass->near.count = 0;
    pass->kept = NULL;
}

scast_verdict scast_pass_judge(scast_pass *pass, const scast_entry *entry) {
    if (pass->kept && is_covered(entry, &pass->near) && hand_over(entry, pass->kept))
        return SCAST_REDUNDANT;
    return entry->partial || is_covered(entry, &pass->later) ? SCAST_HISTORY : SCAST_CURRENT;
}

/* An edit builds on `capacity` and on the rows' numbers. Dropping data builds on a style that has
 * ceased to name it. What comes before a making stands if that is refused. */
void scast_pass_keep(scast_pass *pass, scast_entry *entry) {
    if (entry->effect == SCAST_CREATES)
        pass->later.count = 0;
    if (entry->effect == SCAST_EDITS || entry->effect == SCAST_CREATES ||
        (entry->drops_data && entry->recolumns))
        pass->near.count = 0;
    add_keys(&pass->near, entry);
    add_keys(&pass->later, entry);
    entry->newer = pass->kept;
    pass->kept = entry;
}
