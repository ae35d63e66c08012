// Lays out the controls that one user sees.
#pragma once

#include "server/ui/input/ui_state.h"
#include "server/viewport/leader_follower.h"

typedef struct PanelOptions {
    const UiState *ui;
    const Look *look;
    const Scene *scene;
    double width, height; // in points
    double pixel_ratio;
    bool tools, controls, timeline; // which parts it has
    bool unsteered;                 // no program is there to notice the controls
    bool roles;                     // it has the buttons to lead and to follow
    Role role;
    bool playing;
    double fraction; // of the timeline
    char status[128];
} PanelOptions;

void panel_lay_out(Panel *panel, const PanelOptions *options);
