// Gathers what lies over a person's picture.
#pragma once

#include "server/seats/seat.h"

typedef enum Dress {
    DRESS_NONE,
    DRESS_FIGURE,
    DRESS_HUD,      // for a client that only takes pictures
    DRESS_TIP,      // for a person whose viewer has controls of its own
    DRESS_CONTROLS, // for any other person
} Dress;

// A counted block, or NULL when memory runs out.
Overlay *report_overlay(const Seat *seat, const Frame *frame, Dress dress, double density);
// The controls that an input may be aimed at.
void report_input_panel(const Seat *seat, const Input *input, Panel *panel);
void report_title(const Hall *hall, const DrawStats *stats, char *title, size_t size);
