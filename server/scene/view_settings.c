#include "server/scene/view_settings.h"

#include "base/color.h"

#define AS_VIEW(id, name, type, member, ...) [id] = MEMBER_OF(ViewSettings, member),
const Member VIEW_MEMBERS[VIEW_COUNT] = {VIEW_TABLE(AS_VIEW, AS_NOTHING)};

ViewSettings view_settings_default(void) {
    ViewSettings view_settings = {.background = COLOR_ALPHA, .hud = true, .navigation = true};
    view_settings_derive(&view_settings);
    return view_settings;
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

void view_settings_derive(ViewSettings *view_settings) {
    const Numbers *clip = view_settings->given_clip;
    RenderSettings *setting = &view_settings->setting;
    view_settings->has_box = view_settings->given_cell || view_settings->given_box;
    *setting = (RenderSettings){.background = view_settings->background,
                                .occlusion = view_settings->occlusion,
                                .outline = view_settings->outline,
                                .shadows = view_settings->shadows,
                                .plane_count = clip ? (int)clip->count / 4 : 0,
                                .has_cell = view_settings->has_box};
    if (view_settings->given_light) {
        memcpy(setting->light, view_settings->given_light->items, sizeof setting->light);
        normalize3(setting->light);
    }
    if (clip)
        memcpy(setting->planes, clip->items, clip->count * sizeof *clip->items);
    if (view_settings->given_cell) {
        memcpy(&setting->cell, view_settings->given_cell->items, sizeof setting->cell);
        view_settings->box = box_about(&setting->cell);
    } else if (view_settings->given_box) {
        memcpy(&view_settings->box, view_settings->given_box->items, sizeof view_settings->box);
        setting->cell = cell_of_box(&view_settings->box);
    }
}

Text view_axis_label(const ViewSettings *view_settings, int axis) {
    const char *at = view_settings->ticks->data;
    for (int i = 0; i < axis; i++)
        at += 1 + (uint8_t)*at;
    return (Text){at + 1, (uint8_t)*at};
}
