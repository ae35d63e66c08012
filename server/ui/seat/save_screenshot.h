// A picture that the user at the window saves to a file.
#pragma once

#include "server/ui/seat/render_request.h"

// Zeroed, it is idle.
typedef struct SavedScreenshot {
    RenderRequest render;
    Job job;
    bool busy;
    char report[128]; // the worker's
    char notice[128]; // where the last went, for a few seconds
    double notice_time;
} SavedScreenshot;

void saved_screenshot_begin(SavedScreenshot *screenshot, Seat *seat);
void saved_screenshot_cancel(SavedScreenshot *screenshot);
void saved_screenshot_poll(SavedScreenshot *screenshot);
