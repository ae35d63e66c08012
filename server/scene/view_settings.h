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
