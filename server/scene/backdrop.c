#include "server/scene/backdrop.h"

#include "base/color.h"

#define AS_VIEW(id, name, type, member, ...) [id] = MEMBER_OF(Backdrop, member),
const Member VIEW_MEMBERS[VIEW_COUNT] = {VIEW_TABLE(AS_VIEW, AS_NOTHING)};

Backdrop backdrop_default(void) {
    Backdrop backdrop = {.background = COLOR_ALPHA, .hud = true, .navigation = true};
    backdrop_settle(&backdrop);
    return backdrop;
}

static Box box_about(const Cell *cell) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = box.max[axis] = cell->origin[axis];
        for (int i = 0; i < 3; i++) {
            box.min[axis] += MIN(cell->vectors[i][axis], 0);
            box.max[axis] += MAX(cell->vectors[i][axis], 0);
        }
    }
    return box;
}

void backdrop_settle(Backdrop *backdrop) {
    const Numbers *clip = backdrop->given_clip;
    Setting *setting = &backdrop->setting;
    backdrop->has_box = backdrop->given_cell || backdrop->given_box;
    *setting = (Setting){.background = backdrop->background,
                         .occlusion = backdrop->occlusion,
                         .outline = backdrop->outline,
                         .plane_count = clip ? (int)clip->count / 4 : 0,
                         .has_cell = backdrop->has_box};
    if (clip)
        memcpy(setting->planes, clip->items, clip->count * sizeof *clip->items);
    if (backdrop->given_cell) {
        memcpy(&setting->cell, backdrop->given_cell->items, sizeof setting->cell);
        backdrop->box = box_about(&setting->cell);
    } else if (backdrop->given_box) {
        memcpy(&backdrop->box, backdrop->given_box->items, sizeof backdrop->box);
        for (int axis = 0; axis < 3; axis++) {
            setting->cell.origin[axis] = backdrop->box.min[axis];
            setting->cell.vectors[axis][axis] = backdrop->box.max[axis] - backdrop->box.min[axis];
        }
    }
}
