// A picture that the person at the window saves to a file.
#pragma once

#include "server/seats/picture.h"

// Zeroed, it is idle.
typedef struct Photo {
    Picture picture;
    Job job;
    bool busy;
    char report[128]; // the worker's
    char notice[128]; // where the last went, for a few seconds
    double notice_time;
} Photo;

void photo_take(Photo *photo, Seat *seat);
void photo_cancel(Photo *photo);
void photo_poll(Photo *photo);
