#include "server/live/timeline.h"

// The one on screen, or NULL.
static ClientTimeline *active_timeline(const LiveScene *live) {
    return list_empty(&live->client_timelines)
               ? NULL
               : CONTAINER(live->client_timelines.previous, ClientTimeline, link);
}

static void set_if_sent(double *member, const Arg *arg) {
    if (arg_sent(arg))
        *member = arg_given(arg) ? arg->number[0] : 0;
}

void timeline_apply(LiveScene *live, ClientTimeline *client, const Call *call) {
    for (size_t i = 0; !call->error.code && i < call->inner_count; i++)
        timeline_apply(live, client, &call->inner[i]);
    if (call->method != METHOD_TIMELINE || call->error.code)
        return;
    ClientTimeline old = *client;
    set_if_sent(&client->steps, &call->args[TIMELINE_STEPS]);
    set_if_sent(&client->step, &call->args[TIMELINE_STEP]);
    set_if_sent(&client->rate, &call->args[TIMELINE_RATE]);
    if (arg_sent(&call->args[TIMELINE_PLAYING]))
        client->playing = arg_int(&call->args[TIMELINE_PLAYING]);
    if (client->steps == 0)
        list_remove(&client->link);
    else if (old.steps == 0)
        list_append(&live->client_timelines, &client->link);
    live->version += old.steps != client->steps || old.step != client->step ||
                     old.rate != client->rate || old.playing != client->playing;
}

void timeline_remove(LiveScene *live, ClientTimeline *client) {
    live->version += client->steps > 0;
    list_remove(&client->link);
}

static double rate_now(const LiveScene *live) {
    return live->player ? live->player->rate : live->scene.settings.clock.rate;
}

static double rate_of_play(const LiveScene *live) {
    return rate_now(live) != 0 ? rate_now(live) : live->resume_rate != 0 ? live->resume_rate : 1;
}

// One mark is no run, and a game that has made it keeps its Space.
static bool has_history(LiveScene *live, const Rewind *rewind) {
    return rewind->past || history_count(&live->history) > 1;
}

static Timeline history_timeline(LiveScene *live, const Rewind *rewind) {
    const double steps = (double)live->scene.settings.steps;
    const double step = (double)rewind_scene(rewind, live)->settings.steps - 1;
    const double first = fmin(history_nearest(&live->history, 0, true), step);
    return (Timeline){.kind = TIMELINE_IS_HISTORY,
                      .playing = !rewind->past || rewind->playing,
                      .present = !rewind->past,
                      .first = first,
                      .steps = steps,
                      .step = step,
                      .rate = !rewind->past      ? 0
                              : rewind->rate > 0 ? rewind->rate
                                                 : 1,
                      .fraction = steps - 1 > first ? (step - first) / (steps - 1 - first) : 1};
}

Timeline timeline_of(LiveScene *live, const Rewind *rewind) {
    const Player *player = live->player;
    const ClientTimeline *client = active_timeline(live);
    if (player)
        return (Timeline){.kind = TIMELINE_IS_RECORDED,
                          .playing = player->rate != 0,
                          .steps = (double)player->index.steps,
                          .step = (double)live->scene.settings.steps - 1,
                          .rate = rate_of_play(live),
                          .time = player->moment,
                          .duration = player->duration,
                          .fraction = player->duration > 0 ? player->moment / player->duration : 1};
    if (!client && has_history(live, rewind))
        return history_timeline(live, rewind);
    if (!client)
        return (Timeline){.playing = rate_now(live) != 0};
    double last = client->steps - 1, step = fmin(client->step, last);
    return (Timeline){.kind = TIMELINE_IS_FROM_CLIENT,
                      .playing = client->playing,
                      .steps = client->steps,
                      .step = step,
                      .rate = client->rate,
                      .fraction = last > 0 ? step / last : 0};
}

static void seek_client_timeline(LiveScene *live, ClientTimeline *client, Seek seek) {
    client->step = CLAMP(isnan(seek.step) ? client->step : seek.step, 0, client->steps - 1);
    client->playing = isnan(seek.playing) ? client->playing : seek.playing != 0;
    client->rate = isnan(seek.rate) || client->rate == 0 ? client->rate : seek.rate;
    live->version++;
    MsgpackWriter payload = {.over_budget = true};
    write_map(&payload, client->rate > 0 ? 3 : 2);
    write_int(write_key(&payload, "step"), (int64_t)client->step);
    write_bool(write_key(&payload, "playing"), client->playing);
    if (client->rate > 0)
        write_number(write_key(&payload, "rate"), client->rate);
    events_send_reliably(live->events, EVENT_SEEK, text_of(""), &payload);
}

// Past the last step lies the present.
static bool seek_history(LiveScene *live, Rewind *rewind, Seek seek, Error *error) {
    rewind->version += !isnan(seek.rate);
    rewind->rate = isnan(seek.rate) ? rewind->rate : seek.rate;
    if (seek.step >= (double)live->scene.settings.steps) {
        rewind_to_present(rewind);
        return true;
    }
    if ((!isnan(seek.step) && !rewind_seek(rewind, live, seek.step, error)) ||
        (seek.playing == 0 && !rewind_pause(rewind, live, error)))
        return false;
    if (seek.playing == 1)
        rewind_play(rewind);
    if (seek.playing == 1 && rate_now(live) == 0 && live->resume_rate != 0)
        live_set_rate(live, live->resume_rate); // someone held the clock before there were steps
    live->resume_rate = seek.playing == 1 ? 0 : live->resume_rate;
    return true;
}

bool timeline_seek(LiveScene *live, Rewind *rewind, Seek seek, Error *error) {
    Player *player = live->player;
    ClientTimeline *client = active_timeline(live);
    if (isnan(seek.step) && isnan(seek.time) && isnan(seek.playing) && isnan(seek.rate))
        return true;
    if (!isnan(seek.time) && !player)
        return FAIL(error, ERROR_UNSUPPORTED, "time: only a recording's timeline has times");
    if (client) {
        seek_client_timeline(live, client, seek);
        return true;
    }
    if (!player && has_history(live, rewind))
        return seek_history(live, rewind, seek, error);
    if (!player && (!isnan(seek.step) || !isnan(seek.rate)))
        return FAIL(error, ERROR_UNSUPPORTED, "%s: there is no timeline",
                    isnan(seek.step) ? "rate" : "step");
    bool playing = isnan(seek.playing) ? rate_now(live) != 0 : seek.playing != 0;
    live->resume_rate =
        isnan(seek.rate) ? rate_of_play(live) : copysign(seek.rate, rate_of_play(live));
    live_set_rate(live, playing ? live->resume_rate : 0);
    if (player)
        player->by_steps = true;
    if (!isnan(seek.step))
        return player_seek_step(player, seek.step, error);
    return isnan(seek.time) || player_seek_time(player, seek.time, error);
}

Seek seek_playing(LiveScene *live, const Rewind *rewind, bool playing) {
    Timeline now = timeline_of(live, rewind);
    Seek seek = playing && !now.playing && now.fraction == 1 && now.rate >= 0 &&
                        now.kind != TIMELINE_IS_HISTORY
                    ? seek_fraction(live, rewind, 0)
                    : SEEK_NOTHING;
    seek.playing = playing;
    return seek;
}

Seek seek_by_steps(LiveScene *live, const Rewind *rewind, int steps) {
    Timeline now = timeline_of(live, rewind);
    Seek seek = SEEK_NOTHING;
    if (now.kind == TIMELINE_IS_ABSENT)
        return seek;
    seek.playing = false;
    // Between two marks, a step back goes to the one just passed.
    bool between = now.kind == TIMELINE_IS_RECORDED && now.step >= 0 &&
                   now.time > player_step_place(live->player, now.step).moment;
    double goal = now.step + steps + (steps < 0 && between);
    if (now.kind == TIMELINE_IS_RECORDED && goal >= 0 && goal < now.step)
        goal = player_step_at_or_before(live->player, goal);
    if (now.steps == 0)
        seek.time = now.time + steps * now.duration / 100;
    else if (now.kind == TIMELINE_IS_RECORDED && goal >= now.steps)
        seek.time = now.duration;
    else
        seek.step = now.kind == TIMELINE_IS_RECORDED ? fmax(goal, 0) : goal;
    return seek;
}

Seek seek_fraction(LiveScene *live, const Rewind *rewind, double fraction) {
    Timeline now = timeline_of(live, rewind);
    Seek seek = SEEK_NOTHING;
    double step = round(fraction * (now.steps - 1));
    if (now.kind == TIMELINE_IS_RECORDED && now.steps > 0 &&
        fraction * now.duration <= player_step_place(live->player, 0).moment)
        seek.step = 0; // it is empty or half made before that
    else if (now.kind == TIMELINE_IS_RECORDED)
        seek.time = fraction * now.duration;
    else if (now.kind == TIMELINE_IS_FROM_CLIENT && step != now.step)
        seek.step = step;
    else if (now.kind == TIMELINE_IS_HISTORY)
        seek.step =
            fraction < 1 ? round(now.first + fraction * (now.steps - 1 - now.first)) : now.steps;
    return seek;
}

Seek seek_faster(LiveScene *live, const Rewind *rewind, double factor) {
    Timeline now = timeline_of(live, rewind);
    Seek seek = SEEK_NOTHING;
    if (now.rate != 0)
        seek.rate = CLAMP(fabs(now.rate) * factor, 1 / FASTEST_PLAY, FASTEST_PLAY);
    return seek;
}
