// What the `view` call sets.
#pragma once

#include "renderer/frame/frame.h"

typedef struct ViewSettings {
    VIEW_TABLE(AS_MEMBER, AS_NOTHING)
    // view_settings_derive() derives these from the members above.
    RenderSettings setting;
    Box box; // about the setting's cell
    bool has_box;
} ViewSettings;

// By key.
extern const Member VIEW_MEMBERS[VIEW_COUNT];

ViewSettings view_settings_default(void);
void view_settings_derive(ViewSettings *view_settings);
// Empty if it has none. `ticks`, which must be set, holds each label after a byte for its size.
Text view_axis_label(const ViewSettings *view_settings, int axis);
