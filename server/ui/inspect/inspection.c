#include "server/ui/inspect/inspection.h"

bool row_world_position(const AnimatedObject *now, size_t row, double position[3]) {
    double life, own[1][3];
    if (row >= now->sprites->count)
        return false;
    animated_lives(now, row, 1, &life);
    animated_positions(now, row, 1, own, NULL);
    animated_to_world(now, own[0], position);
    return life > 0 && is_finite3(position);
}

// Where rows expire, others take their numbers. So a row with no key is known by its age too.
static double birth_of(const Sprites *sprites, size_t row) {
    double born = NAN;
    if (sprites_has(sprites, COLUMN_BORN) && !sprites->style.key)
        sprites_read(sprites, COLUMN_BORN, row, 1, &born);
    return born;
}

void inspection_unmark(Inspection *inspection) {
    while (inspection->mark_count)
        row_set_finish(&inspection->marks[--inspection->mark_count].row);
    inspection->tracks = false;
}

static void update_mark(Mark *mark, Scene *scene) {
    Node *node = row_set_find(&mark->row, scene);
    AnimatedObject now;
    mark->sprites = NULL;
    if (!node)
        return;
    animated_init(&now, node_object(node), scene->time);
    mark->index = *mark->row.rows;
    if (!row_world_position(&now, mark->index, mark->position) ||
        fabs(birth_of(now.sprites, mark->index) - mark->born) > 0)
        return;
    mark->sprites = now.sprites;
    add3(mark->position, mark->shift, 1, mark->position);
}

void inspection_update(Inspection *inspection, Scene *scene) {
    for (int i = 0; i < inspection->mark_count; i++)
        update_mark(&inspection->marks[i], scene);
}

static bool mark_init(Mark *mark, const Hit *hit, double time) {
    const Sprites *sprites = hit->object.sprites;
    AnimatedObject now;
    double own[3];
    *mark = (Mark){.born = birth_of(sprites, hit->index)};
    animated_init(&now, hit->object, time);
    if (style_repeats(&sprites->style) && !hit->on_face &&
        row_world_position(&now, hit->index, own))
        add3(hit->position, own, -1, mark->shift);
    return row_set_init(&mark->row, sprites, mem_copy(&hit->index, sizeof hit->index), 1);
}

static bool is_same_sprite(const Mark *a, const Mark *b) {
    double apart[3];
    add3(a->shift, b->shift, -1, apart);
    return a->sprites && a->sprites == b->sprites && a->index == b->index &&
           length3(apart) <= 1e-6 * length3(a->shift);
}

void inspection_mark(Inspection *inspection, Scene *scene, const Hit *hit, double time,
                     bool stays) {
    Mark mark, *marks = inspection->marks;
    if (!hit->object.sprites || hit->object.sprites->style.space == SPACE_SCREEN ||
        !mark_init(&mark, hit, time))
        return;
    inspection_update(inspection, scene);
    update_mark(&mark, scene);
    inspection->tracks = false;
    for (int i = 0; i < inspection->mark_count; i++) {
        if (!is_same_sprite(&marks[i], &mark))
            continue;
        row_set_finish(&mark.row);
        if (!stays) {
            row_set_finish(&marks[i].row);
            memmove(marks + i, marks + i + 1, (size_t)(--inspection->mark_count - i) * sizeof mark);
        }
        return;
    }
    if (inspection->mark_count == MAX_MARKS)
        inspection_unmark(inspection);
    marks[inspection->mark_count++] = mark;
}

void inspection_select(Inspection *inspection, const QueryHit *hits, size_t count) {
    for (size_t i = 0; i < inspection->selection.count; i++)
        row_set_finish(&inspection->selection.items[i]);
    DYN_ARRAY_FINISH(&inspection->selection);
    inspection->selected = count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && hits[end].sprites == hits[first].sprites)
            end++;
        size_t *rows = mem_alloc((end - first) * sizeof *rows);
        for (size_t i = first; rows && i < end; i++)
            rows[i - first] = hits[i].index;
        RowSet set;
        if (!row_set_init(&set, hits[first].sprites, rows, end - first) ||
            !DYN_ARRAY_PUSH(&inspection->selection, set)) {
            row_set_finish(&set);
            inspection_select(inspection, NULL, 0);
            return;
        }
    }
}

static void selected_finish(void *block) {
    const SelectedNow *selected = block;
    for (size_t i = 0; i < selected->count; i++) {
        object_release(selected->objects[i].object);
        mem_release(selected->objects[i].rows);
    }
}

const SelectedNow *inspection_selected(Inspection *inspection, Scene *scene) {
    const size_t count = inspection->selection.count;
    SelectedNow *selected =
        mem_object(sizeof *selected + count * sizeof(SelectedRows), selected_finish);
    if (!selected)
        return NULL;
    selected->time = scene->time;
    const ViewSettings *view = &scene->settings.view_settings;
    for (int axis = 0; axis < 3; axis++) {
        const Text label = view->ticks ? view_axis_label(view, axis) : (Text){0};
        selected->axes[axis] = text_show(label.size ? label : (Text){&"xyz"[axis], 1});
    }
    for (size_t i = 0; i < count; i++) {
        RowSet *set = &inspection->selection.items[i];
        Node *node = row_set_find(set, scene);
        if (node)
            selected->objects[selected->count++] =
                (SelectedRows){object_retain(node_object(node)), mem_retain(set->rows), set->count};
    }
    return selected;
}
