#include "server/requests/mirrored_client.h"

// Two machines' clocks run at slightly different rates, so a busy client is told this often.
#define REFRESH_SECONDS 1.0

void mirrored_init(MirroredClients *all, LiveScene *live, HudStats *hud_stats) {
    *all = (MirroredClients){.live = live, .hud_stats = hud_stats};
    list_init(&all->clients);
}

static void write_clock(MsgpackWriter *writer, const Scene *scene, size_t more) {
    write_map(writer, 2 + more);
    write_number(write_key(writer, "time"), scene->time);
    write_number(write_key(writer, "rate"), scene->settings.clock.rate);
}

void write_scene_summary(MsgpackWriter *writer, const LiveScene *live) {
    write_clock(writer, &live->scene, 3);
    write_int(write_key(writer, "steps"), (int64_t)live->scene.settings.steps);
    write_int(write_key(writer, "objects"), (int64_t)live->scene.node_ids.count);
    write_bool(write_key(writer, "playing"), live->player);
}

static void tell(MirroredClients *all, MirroredClient *client) {
    if (connection_congested(client->connection)) {
        all->any_behind |= client->behind;
        return;
    }
    MsgpackWriter *output = connection_output(client->connection);
    write_notification_head(output, "_clock");
    write_clock(output, &all->live->scene, 1);
    write_bool(write_key(output, "by_other"), client->behind);
    client->behind = false;
    client->told_at = all->live->scene.wall;
}

// `setter` may be NULL.
static void announce(MirroredClients *all, const MirroredClient *setter) {
    const Clock *clock = &all->live->scene.settings.clock, *old = &all->announced;
    bool changed = clock->time != old->time || clock->wall != old->wall || clock->rate != old->rate;
    if (!changed && !all->any_behind)
        return;
    all->announced = *clock;
    all->any_behind = false;
    LIST_EACH(link, &all->clients) {
        MirroredClient *client = CONTAINER(link, MirroredClient, link);
        client->behind |= changed && client != setter;
        if (changed || client->behind)
            tell(all, client);
    }
}

void mirrored_announce_clock(MirroredClients *all) {
    announce(all, NULL);
}

static void set_stale(MirroredClients *all, MirroredClient *client, bool stale) {
    all->hud_stats->stale_clients += (size_t)stale - client->stale;
    all->hud_stats->version += stale != client->stale;
    client->stale = stale;
}

void mirrored_hello(MirroredClients *all, MirroredClient *client, const Arg *args) {
    Scene *scene = &all->live->scene;
    if (all->live->player)
        return;
    announce(all, NULL);
    bool is_new = !client->link.next;
    if (is_new)
        list_append(&all->clients, &client->link);
    if (is_new || scene->wall >= client->told_at + REFRESH_SECONDS)
        tell(all, client);
    client->time = args[HELLO_TIME].number[0];
    live_skip_steps(all->live, (uint64_t)args[HELLO_STEPS].number[0]);
    set_stale(all, client, arg_int(&args[HELLO_STALE]));
}

void mirrored_leave(MirroredClients *all, MirroredClient *client) {
    set_stale(all, client, false);
    list_remove(&client->link);
}

void mirrored_before_call(MirroredClients *all, const MirroredClient *client) {
    if (!client->link.next)
        return;
    announce(all, NULL);
    all->live->scene.time = client->time;
}

void mirrored_after_call(MirroredClients *all, MirroredClient *client) {
    if (client->link.next)
        scene_tick(&all->live->scene, all->live->scene.wall);
    if (!list_empty(&all->clients))
        announce(all, client);
}
