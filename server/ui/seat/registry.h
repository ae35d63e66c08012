// What all who watch have in common.
#pragma once

#include "server/live/hud_stats.h"
#include "server/live/live_scene.h"
#include "server/render_queue/lod_budget.h"
#include "server/render_queue/queue.h"
#include "server/ui/seat/recent_frames.h"

typedef struct ViewerRegistry {
    LiveScene *live;
    RenderQueue *frames;
    Net *net;
    HudStats hud_stats;
    LodBudget lod_budget;
    RecentFrames history;
    Fields ranges;  // only those, as in the last picture that had any
    ListNode seats; // those that are polled: not those of clients that only send a scene
    bool has_window;
    atomic_bool closing; // the server is stopping, so searches are given up
} ViewerRegistry;
