// What all seats share, and the list of them.
#pragma once

#include "protocol/limits.h"
#include "server/live/hud_stats.h"
#include "server/live/live_scene.h"
#include "server/render_queue/lod_budget.h"
#include "server/render_queue/queue.h"
#include "server/ui/overlay/drawn_categories.h"
#include "server/ui/seat/frame_history.h"

typedef struct SeatRegistry {
    LiveScene *live;
    RenderQueue *render_queue;
    Net *net;
    HudStats hud_stats;
    LodBudget lod_budget;
    uint64_t last_frame_number;
    FrameHistory history; // of the last second, for clients that acknowledge no frames
    Fields ranges;        // only those, as in the last picture that had any
    DrawnCategories drawn_categories[LIMIT_LEGENDS]; // of the last legends
    ListNode seats;      // those that are polled: not those of clients that only send a scene
    size_t programs;     // connections that have made or read a control
    const Text *command; // see `hello`; or NULL
    bool has_window;
    atomic_bool closing; // the server is stopping, so searches are given up
} SeatRegistry;

void seat_registry_init(SeatRegistry *registry, LiveScene *live, RenderQueue *render_queue,
                        Net *net);
void seat_registry_finish(SeatRegistry *registry);
// Whether anyone is there to notice a control.
static inline bool seat_registry_has_program(const SeatRegistry *registry) {
    return registry->programs || events_have_subscriber(registry->live->events, EVENT_CONTROL);
}
