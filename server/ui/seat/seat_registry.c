#include "server/ui/seat/seat_registry.h"

#define HISTORY_SECONDS 1

void seat_registry_init(SeatRegistry *registry, LiveScene *live, RenderQueue *render_queue,
                        Net *net) {
    registry->live = live;
    registry->render_queue = render_queue;
    registry->net = net;
    frame_history_init(&registry->history, HISTORY_SECONDS);
    list_init(&registry->seats);
}

void seat_registry_finish(SeatRegistry *registry) {
    frame_history_trim(&registry->history, 0);
    mem_release(registry->ranges.ranges);
    mem_release(registry->command);
}

double seat_registry_poll(SeatRegistry *registry) {
    hud_stats_poll(&registry->hud_stats, net_bytes_received(registry->net));
    return frame_history_expire(&registry->history);
}
