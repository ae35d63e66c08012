#include "server/ui/seat/registry.h"

#define HISTORY_SECONDS 1

void registry_init(ViewerRegistry *registry, LiveScene *live, RenderQueue *frames, Net *net) {
    registry->live = live;
    registry->frames = frames;
    registry->net = net;
    frame_history_init(&registry->history, HISTORY_SECONDS);
    list_init(&registry->seats);
}

void registry_finish(ViewerRegistry *registry) {
    frame_history_trim(&registry->history, 0);
    mem_release(registry->ranges.ranges);
}

double registry_poll(ViewerRegistry *registry) {
    hud_stats_poll(&registry->hud_stats, net_bytes_received(registry->net));
    return frame_history_expire(&registry->history);
}
