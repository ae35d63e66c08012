#include "server/seats/watch.h"

#include "server/seats/hover.h"
#include "server/seats/news.h"
#include "server/seats/picture.h"
#include "server/seats/unseen.h"

void hall_init(Hall *hall, World *world, FrameQueue *frames, Net *net) {
    hall->world = world;
    hall->frames = frames;
    hall->net = net;
    list_init(&hall->seats);
}

void hall_finish(Hall *hall) {
    history_finish(&hall->history);
    mem_release(hall->ranges.ranges);
}

double hall_poll(Hall *hall) {
    double wait = INFINITY;
    meter_poll(&hall->meter, net_bytes_received(hall->net));
    LIST_EACH(link, &hall->seats) {
        Seat *seat = CONTAINER(link, Seat, link);
        unseen_poll(seat);
        if (seat->drawing)
            picture_poll(seat->drawing);
        wait = fmin(wait, hover_poll(seat));
        wait = fmin(wait, news_poll(seat, false));
    }
    return fmin(wait, history_expire(&hall->history));
}
