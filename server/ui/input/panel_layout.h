// Lays out the controls that one person sees.
#pragma once

#include "server/ui/input/viewer.h"
#include "server/viewport/people.h"

#include <stdio.h>

#define PRINT(buffer, ...) snprintf(buffer, sizeof(buffer), __VA_ARGS__)

// No viewer lists more.
enum { MOST_LISTED_OBJECTS = 256 };

typedef struct PanelPlan {
    int width, height; // in pixels
    double density;
    bool tools, controls, timeline; // which parts it has
    bool roles;                     // it has the buttons to lead and to follow
    Role role;
    bool playing;
    double share; // of the timeline
    char status[128];
} PanelPlan;

void panel_lay_out(Panel *panel, const PanelPlan *plan, const Viewer *viewer,
                   const Viewport *viewport, const Scene *scene);
