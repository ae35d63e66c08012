// The pointer: dragging, zooming, clicks and the timeline.
#include "server/viewer/viewer.h"

#include "base/log.h"
#include "server/events.h"
#include "server/scene/snapshot.h"
#include "server/viewer/navigate.h"

#define CLICK_PIXELS 4
#define DOUBLE_CLICK_SECONDS 0.4
#define ZOOM_PER_NOTCH 0.85

static bool is_near(const Input *a, const Input *b) {
    return hypot(a->x - b->x, a->y - b->y) <= CLICK_PIXELS;
}

void write_hit(Writer *writer, const Hit *hit) {
    if (!hit->object.sprites) {
        write_nil(writer);
        return;
    }
    write_map(writer, 3);
    write_text(write_key(writer, "id"), *hit->object.sprites->id);
    write_int(write_key(writer, "index"), (int64_t)hit->index);
    write_numbers(write_key(writer, "position"), hit->position, 3);
}

void write_step(Writer *writer, uint64_t steps) {
    if (steps)
        write_int(writer, (int64_t)steps - 1);
    else
        write_nil(writer);
}

static void announce_click(Server *server, const Input *input, const Showing *showing,
                           const Hit *hit) {
    View view;
    double origin[3], direction[3];
    view_init(&view, &showing->frame->camera, input->width, input->height);
    view_ray(&view, floor(input->x) + 0.5, floor(input->y) + 0.5, origin, direction);
    Writer event = {0};
    write_map(&event, 6);
    write_number(write_key(&event, "x"), input->x);
    write_number(write_key(&event, "y"), input->y);
    write_string(write_key(&event, "button"),
                 METHODS[METHOD_INPUT].keys[INPUT_BUTTON].choices[input->button]);
    write_hit(write_key(&event, "hit"), hit);
    write_map(write_key(&event, "ray"), 2);
    write_numbers(write_key(&event, "origin"), origin, 3);
    write_numbers(write_key(&event, "direction"), direction, 3);
    write_step(write_key(&event, "step"), showing->steps);
    events_broadcast(server, EVENT_CLICK, &event);
}

static void click(Server *server, const Input *input, const Showing *showing) {
    Viewer *viewer = &server->viewer;
    // A client that takes clicks, as a game does, keeps its view still under them.
    bool heard = server->events >> EVENT_CLICK & 1;
    bool twice = input->button == BUTTON_LEFT && viewer->click.button == BUTTON_LEFT &&
                 is_near(input, &viewer->click) &&
                 seconds_now() - viewer->click_time < DOUBLE_CLICK_SECONDS &&
                 !(heard && server->scene.stage.camera.has_rect);
    viewer->click = *input;
    viewer->click_time = twice ? 0 : seconds_now();
    if (!heard && !twice)
        return;
    Camera camera = server_camera(server, input->width, input->height);
    bool seen = showing->frame && showing->frame->width == input->width &&
                showing->frame->height == input->height;
    Showing clicked =
        seen ? (Showing){mem_retain(showing->frame), showing->steps}
             : (Showing){scene_snapshot(&server->scene, &camera, input->width, input->height,
                                        (double[]){input->x, input->y}, NULL),
                         server->scene.stage.steps};
    Hit hit;
    if (clicked.frame && frame_pick(clicked.frame, input->x, input->y, &hit)) {
        announce_click(server, input, &clicked, &hit);
        if (twice && hit.object.sprites && hit.object.sprites->style.space == SPACE_WORLD) {
            camera_center(&camera, hit.position);
            server_set_camera(server, &camera);
        }
    }
    mem_release(clicked.frame);
}

static double density_of(const Server *server, const Input *input, bool from_window) {
    return from_window ? server->display.density : overlay_density(input->height);
}

static void scrub(Server *server, const Input *input, double density) {
    Error error = {0};
    double share = timeline_share(input->x, input->width, density);
    if (!player_seek_time(server->player, share * server->player->duration, &error))
        log_limited("cannot seek: %s", error.message);
}

static void drag(Server *server, const Input *input) {
    Viewer *viewer = &server->viewer;
    const Input *from = viewer->dragged ? &viewer->pointer : &viewer->press;
    viewer->dragged |= !is_near(input, &viewer->press);
    if (!viewer->dragged || (input->x == from->x && input->y == from->y))
        return;
    Camera camera = server_camera(server, input->width, input->height);
    if (camera.has_rect || viewer->press.button != BUTTON_LEFT ||
        viewer->press.modifiers & MODIFIER_SHIFT)
        camera_pan(&camera, input->x - from->x, input->y - from->y, input->width, input->height);
    else
        camera_orbit(&camera, input->x - from->x, input->y - from->y, input->height);
    server_set_camera(server, &camera);
}

static void zoom(Server *server, const Input *input) {
    Camera camera = server_camera(server, input->width, input->height);
    camera_zoom(&camera, pow(ZOOM_PER_NOTCH, CLAMP(input->delta, -100, 100)), input->x, input->y,
                input->width, input->height);
    server_set_camera(server, &camera);
}

void viewer_input(Server *server, const Input *input, const Showing *showing, bool from_window) {
    Viewer *viewer = &server->viewer;
    double density = density_of(server, input, from_window);
    if (input->type == INPUT_PRESS) {
        viewer_key(server, input, from_window);
        return;
    }
    if (input->type == INPUT_DOWN) {
        viewer->press = *input;
        viewer->pressed = true;
        viewer->dragged = false;
        viewer->scrubbing = server->player && server->scene.stage.backdrop.hud &&
                            input->button == BUTTON_LEFT &&
                            timeline_holds(input->y, input->height, density);
    }
    if (input->type == INPUT_WHEEL)
        zoom(server, input);
    else if (viewer->pressed && viewer->scrubbing && input->type != INPUT_LEAVE)
        scrub(server, input, density);
    else if (viewer->pressed && input->type != INPUT_LEAVE)
        drag(server, input);
    if (input->type == INPUT_UP && viewer->pressed && input->button == viewer->press.button) {
        viewer->pressed = false;
        if (!viewer->dragged && !viewer->scrubbing)
            click(server, input, showing);
    }
    viewer->pointer = *input;
    viewer->inside = input->type != INPUT_LEAVE;
    viewer->hover.moved |= input->type == INPUT_MOVE;
}

double viewer_poll(Server *server) {
    Display *display = &server->display;
    const Viewer *viewer = &server->viewer;
    for (Input input; display->window && window_next_input(display->window, &input);)
        viewer_input(server, &input, &display->showing, true);
    hover_poll(server);
    meter_poll(server);
    bool stale =
        viewer->inside && viewer->hover.version != display_version(server) && !viewer->hover.frame;
    return stale && viewer->hover.next_time > seconds_now()
               ? viewer->hover.next_time - seconds_now()
               : INFINITY;
}

void viewer_finish(Viewer *viewer) {
    object_release(viewer->hover.hit.object);
    shot_finish(&viewer->photo);
}
