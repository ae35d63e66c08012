#include "server/ui/seat/poll.h"

#include "server/ui/seat/held_frames.h"
#include "server/ui/seat/hover.h"
#include "server/ui/seat/notify.h"
#include "server/ui/seat/picture.h"

void registry_init(ViewerRegistry *registry, LiveScene *live, RenderQueue *frames, Net *net) {
    registry->live = live;
    registry->frames = frames;
    registry->net = net;
    list_init(&registry->seats);
}

void registry_finish(ViewerRegistry *registry) {
    recent_frames_finish(&registry->history);
    mem_release(registry->ranges.ranges);
}

double registry_poll(ViewerRegistry *registry) {
    double wait = INFINITY;
    hud_stats_poll(&registry->hud_stats, net_bytes_received(registry->net));
    LIST_EACH(link, &registry->seats) {
        Seat *seat = CONTAINER(link, Seat, link);
        unseen_poll(seat);
        if (seat->drawing)
            picture_poll(seat->drawing);
        wait = fmin(wait, hover_poll(seat));
        wait = fmin(wait, notify_poll(seat, false));
    }
    return fmin(wait, recent_frames_expire(&registry->history));
}
