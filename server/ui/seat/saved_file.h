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
} SavedFile;

void saved_file_begin_picture(SavedFile *saved, Seat *seat);
void saved_file_begin_csv(SavedFile *saved, Seat *seat);
