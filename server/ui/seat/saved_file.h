// A picture or a selection that the user at the window saves to a file.
#pragma once

#include "server/ui/seat/render_request.h"

// Zeroed, it is idle.
typedef struct SavedFile {
    RenderRequest render;
    const SelectedNow *selected; // in place of the picture
    Job job;
    bool busy;
    char report[128]; // the worker's
    char notice[128]; // where the last went, for a few seconds
    double notice_time;
} SavedFile;

void saved_file_begin_picture(SavedFile *saved, Seat *seat);
void saved_file_begin_csv(SavedFile *saved, Seat *seat);
void saved_file_notify(SavedFile *saved, Seat *seat, const char *notice);
void saved_file_cancel(SavedFile *saved);
void saved_file_poll(SavedFile *saved);
