// Gathers what lies over a person's picture.
#pragma once

#include "server/ui/seat/seat.h"

typedef enum OverlayLevel {
    OVERLAY_LEVEL_NONE,
    OVERLAY_LEVEL_FIGURE,
    OVERLAY_LEVEL_HUD,      // for a client that only takes pictures
    OVERLAY_LEVEL_TIP,      // for a person whose viewer has controls of its own
    OVERLAY_LEVEL_CONTROLS, // for any other person
} OverlayLevel;

// A counted block, or NULL when memory runs out.
Overlay *overlay_build(const Seat *seat, const Frame *frame, OverlayLevel overlay_level,
                       double density);
// The controls that an input may be aimed at.
void input_panel_build(const Seat *seat, const Input *input, Panel *panel);
void title_build(const ViewerRegistry *registry, const DrawStats *stats, char *title, size_t size);
