#include "server/events.h"

#include "base/log.h"
#include "server/methods/changes.h"

static void ignore_ending(void *context, Text id) {
    (void)context, (void)id;
}

void events_subscribe(Client *client, unsigned events) {
    Server *server = client->server;
    if (!events && !client->events)
        return;
    if (!(server->events >> EVENT_ANIMATION_END & 1)) // those that ended unheard are past
        scene_report_endings(&server->scene, ignore_ending, NULL);
    if (!(server->events >> EVENT_CAMERA & 1))
        server->known_camera = server->scene.stage.camera;
    if (!((client->events & events) >> EVENT_CHANGED & 1)) {
        client->seen_version = 0;
        client->told_of_change = false;
        showing_set(&client->showing, NULL);
    }
    client->events = events;
    client->due &= events;
    list_remove(&client->subscription);
    if (events)
        list_append(&server->subscribers, &client->subscription);
    server->events = 0;
    LIST_EACH(link, &server->subscribers)
        server->events |= CONTAINER(link, Client, subscription)->events;
}

Writer *event_begin(Client *client, Event event) {
    if (!(client->events >> event & 1) || connection_congested(client->connection))
        return NULL;
    Writer *output = connection_output(client->connection);
    write_notification_head(output, EVENT_NAMES[event]);
    return output;
}

void events_broadcast(Server *server, Event event, Writer *payload) {
    bool before = mem_overdraft(true);
    LIST_EACH(link, &server->subscribers) {
        Writer *output =
            payload->failed ? NULL : event_begin(CONTAINER(link, Client, subscription), event);
        if (output)
            write_writer(output, payload);
    }
    mem_overdraft(before);
    writer_finish(payload);
}

void events_note(Server *server, Event event) {
    LIST_EACH(link, &server->subscribers) {
        Client *client = CONTAINER(link, Client, subscription);
        client->due |= client->events & 1U << event;
    }
}

static void report_ending(void *server, Text id) {
    bool before = mem_overdraft(true);
    Writer payload = {0};
    write_map(&payload, 1);
    write_text(write_key(&payload, "id"), id);
    mem_overdraft(before);
    events_broadcast(server, EVENT_ANIMATION_END, &payload);
}

void events_report_endings(Server *server) {
    if (server->events >> EVENT_ANIMATION_END & 1)
        scene_report_endings(&server->scene, report_ending, server);
}

static void notice_camera(Server *server) {
    const Stage *stage = &server->scene.stage;
    if (stage->camera_set && !camera_equal(&stage->camera, &server->known_camera))
        events_note(server, EVENT_CAMERA);
    server->known_camera = stage->camera;
}

static void send_coalesced(Client *client) {
    Server *server = client->server;
    Writer *output;
    if (client->due >> EVENT_HOVER & 1 && (output = event_begin(client, EVENT_HOVER)))
        write_hover(output, &server->viewer.hover);
    if (client->due >> EVENT_CAMERA & 1 && (output = event_begin(client, EVENT_CAMERA)))
        write_camera(output, &server->scene.stage.camera);
    client->due = 0;
}

static void send_changed(Client *client) {
    Server *server = client->server;
    bool stale = client->seen_version != display_version(server) ||
                 (client->seen_animated && server_running(server));
    // A screenshot that is under way will show the change, or be found stale in its turn.
    Writer *output = stale && !client->told_of_change && !client->shot.done
                         ? event_begin(client, EVENT_CHANGED)
                         : NULL;
    if (output) {
        write_map(output, 0);
        client->told_of_change = true;
    }
}

void events_flush(Client *client) {
    bool before = mem_overdraft(true);
    notice_camera(client->server);
    send_coalesced(client);
    send_changed(client);
    mem_overdraft(before);
}

double events_poll(Server *server) {
    const Scene *scene = &server->scene;
    if (!server->events)
        return INFINITY;
    double now = seconds_now(), wait = INFINITY;
    bool open = now >= server->coalesce_until, before = mem_overdraft(true);
    notice_camera(server);
    LIST_EACH(link, &server->subscribers) {
        Client *client = CONTAINER(link, Client, subscription);
        if (client->due && open && !connection_queued(client->connection)) {
            send_coalesced(client);
            server->coalesce_until = now + FRAME_SECONDS;
        }
        wait = client->due ? FRAME_SECONDS : wait;
        send_changed(client);
    }
    mem_overdraft(before);
    if (server->events >> EVENT_ANIMATION_END & 1 && server_running(server) &&
        scene->stage.clock.rate > 0)
        wait = fmin(wait, (scene->next_ending - scene->time) / scene->stage.clock.rate);
    return wait;
}
