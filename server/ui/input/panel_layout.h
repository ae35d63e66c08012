// Lays out the controls that one user sees.
#pragma once

#include "server/ui/input/ui_state.h"
#include "server/viewport/leader_follower.h"

#include <stdio.h>

#define PRINT(buffer, ...) snprintf(buffer, sizeof(buffer), __VA_ARGS__)

typedef struct PanelOptions {
    int width, height; // in pixels
    double pixel_ratio;
    bool tools, controls, timeline; // which parts it has
    bool unsteered;                 // no program is there to notice the controls
    bool roles;                     // it has the buttons to lead and to follow
    Role role;
    bool playing;
    double fraction; // of the timeline
    char status[128];
} PanelOptions;

void panel_lay_out(Panel *panel, const PanelOptions *options, const UiState *ui,
                   const Viewport *viewport, const Scene *scene);
