// Keeps track of the sprite under the pointer.
#include "server/viewer/viewer.h"

#include "base/log.h"
#include "server/events.h"
#include "server/scene/snapshot.h"

// Under a resting pointer a changing scene is searched this often.
#define SEARCH_SECONDS 0.25

void write_hover(Writer *writer, const Hover *hover) {
    write_map(writer, 3);
    write_number(write_key(writer, "x"), hover->at.x);
    write_number(write_key(writer, "y"), hover->at.y);
    write_hit(write_key(writer, "hit"), &hover->hit);
}

static void set_hit(Viewer *viewer, const Hit *hit, bool moved) {
    Hover *hover = &viewer->hover;
    bool same = hit->object.sprites == hover->hit.object.sprites && hit->index == hover->hit.index;
    bool redraw = !same || (moved && hit->object.sprites);
    viewer->version += redraw;
    hover->version += redraw; // its own change is no reason to search again
    Object before = hover->hit.object;
    hover->hit = *hit;
    object_retain(hit->object);
    object_release(before);
}

static void search(Job *job) {
    Hover *hover = CONTAINER(job, Hover, job);
    frame_pick(hover->frame, hover->searching.x, hover->searching.y, &hover->found);
}

static void searched(Job *job) {
    Server *server = CONTAINER(job, Server, viewer.hover.job);
    Hover *hover = &server->viewer.hover;
    hover->at = hover->searching;
    set_hit(&server->viewer, &hover->found, hover->announce);
    if (hover->announce)
        events_note(server, EVENT_HOVER);
    mem_release(hover->frame);
    hover->frame = NULL;
}

void hover_poll(Server *server) {
    Viewer *viewer = &server->viewer;
    Hover *hover = &viewer->hover;
    const Input *pointer = &viewer->pointer;
    if (hover->frame || server->stopping)
        return;
    if (!viewer->inside || (viewer->pressed && (viewer->dragged || viewer->scrubbing))) {
        set_hit(viewer, &(Hit){0}, false);
        return;
    }
    bool stale = hover->version != display_version(server) ||
                 (server->display.shown_animated && server_running(server));
    if (!hover->moved && !(stale && seconds_now() >= hover->next_time))
        return;
    Camera camera = server_camera(server, pointer->width, pointer->height);
    hover->frame = scene_snapshot(&server->scene, &camera, pointer->width, pointer->height,
                                  (double[]){pointer->x, pointer->y}, NULL);
    hover->searching = *pointer;
    hover->announce = hover->moved;
    hover->moved = false;
    hover->version = display_version(server);
    hover->next_time = seconds_now() + SEARCH_SECONDS;
    hover->job = (Job){search, searched};
    if (hover->frame &&
        (frame_rows(hover->frame) <= BLOCK_ROWS || !net_work(server->net, &hover->job))) {
        search(&hover->job);
        searched(&hover->job);
    }
}
