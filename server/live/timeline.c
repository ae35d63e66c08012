#include "server/live/timeline.h"

// The one on show, or NULL.
static Offer *newest_offer(const LiveScene *live) {
    return list_empty(&live->offers) ? NULL : CONTAINER(live->offers.previous, Offer, link);
}

static void take(double *member, const Arg *arg) {
    if (arg_sent(arg))
        *member = arg_given(arg) ? arg->number[0] : 0;
}

void timeline_offer(LiveScene *live, Offer *offer, const Call *call) {
    for (size_t i = 0; !call->error.code && i < call->inner_count; i++)
        timeline_offer(live, offer, &call->inner[i]);
    if (call->method != METHOD_TIMELINE || call->error.code)
        return;
    Offer old = *offer;
    take(&offer->steps, &call->args[TIMELINE_STEPS]);
    take(&offer->step, &call->args[TIMELINE_STEP]);
    take(&offer->rate, &call->args[TIMELINE_RATE]);
    if (arg_sent(&call->args[TIMELINE_PLAYING]))
        offer->playing = arg_int(&call->args[TIMELINE_PLAYING]);
    if (offer->steps == 0)
        list_remove(&offer->link);
    else if (old.steps == 0)
        list_append(&live->offers, &offer->link);
    live->version += old.steps != offer->steps || old.step != offer->step ||
                     old.rate != offer->rate || old.playing != offer->playing;
}

void timeline_withdraw(LiveScene *live, Offer *offer) {
    live->version += offer->steps > 0;
    list_remove(&offer->link);
}

static double rate_now(const LiveScene *live) {
    return live->player ? live->player->rate : live->scene.settings.clock.rate;
}

static double rate_of_play(const LiveScene *live) {
    return rate_now(live) != 0 ? rate_now(live) : live->resume_rate != 0 ? live->resume_rate : 1;
}

Timeline timeline_of(const LiveScene *live) {
    const Player *player = live->player;
    const Offer *offer = newest_offer(live);
    if (player)
        return (Timeline){.kind = TIMELINE_IS_RECORDED,
                          .playing = player->rate != 0,
                          .steps = (double)player->steps.count,
                          .step = (double)live->scene.settings.steps - 1,
                          .rate = rate_of_play(live),
                          .time = player->moment,
                          .duration = player->duration,
                          .share = player->duration > 0 ? player->moment / player->duration : 1};
    if (!offer)
        return (Timeline){.playing = rate_now(live) != 0};
    double last = offer->steps - 1, step = fmin(offer->step, last);
    return (Timeline){.kind = TIMELINE_IS_OFFERED,
                      .playing = offer->playing,
                      .steps = offer->steps,
                      .step = step,
                      .rate = offer->rate,
                      .share = last > 0 ? step / last : 0};
}

static void seek_offer(LiveScene *live, Offer *offer, Seek seek) {
    offer->step = CLAMP(isnan(seek.step) ? offer->step : seek.step, 0, offer->steps - 1);
    offer->playing = isnan(seek.playing) ? offer->playing : seek.playing != 0;
    offer->rate = isnan(seek.rate) || offer->rate == 0 ? offer->rate : seek.rate;
    live->version++;
    MsgpackWriter payload = {.vital = true};
    write_map(&payload, offer->rate > 0 ? 3 : 2);
    write_int(write_key(&payload, "step"), (int64_t)offer->step);
    write_bool(write_key(&payload, "playing"), offer->playing);
    if (offer->rate > 0)
        write_number(write_key(&payload, "rate"), offer->rate);
    events_send_surely(live->events, EVENT_SEEK, text_of(""), &payload);
}

bool timeline_seek(LiveScene *live, Seek seek, Error *error) {
    Player *player = live->player;
    Offer *offer = newest_offer(live);
    if (isnan(seek.step) && isnan(seek.time) && isnan(seek.playing) && isnan(seek.rate))
        return true;
    if (!isnan(seek.time) && !player)
        return FAIL(error, ERROR_UNSUPPORTED, "time: only a recording's timeline has times");
    if (offer) {
        seek_offer(live, offer, seek);
        return true;
    }
    if (!player && (!isnan(seek.step) || !isnan(seek.rate)))
        return FAIL(error, ERROR_UNSUPPORTED, "%s: there is no timeline",
                    isnan(seek.step) ? "rate" : "step");
    bool playing = isnan(seek.playing) ? rate_now(live) != 0 : seek.playing != 0;
    live->resume_rate =
        isnan(seek.rate) ? rate_of_play(live) : copysign(seek.rate, rate_of_play(live));
    live_set_rate(live, playing ? live->resume_rate : 0);
    if (!isnan(seek.step))
        return player_seek_step(player, seek.step, error);
    return isnan(seek.time) || player_seek_time(player, seek.time, error);
}

Seek seek_playing(const LiveScene *live, bool playing) {
    Timeline now = timeline_of(live);
    Seek seek = playing && !now.playing && now.share == 1 && now.rate >= 0 ? seek_share(live, 0)
                                                                           : SEEK_NOTHING;
    seek.playing = playing;
    return seek;
}

Seek seek_by_steps(const LiveScene *live, int steps) {
    Timeline now = timeline_of(live);
    Seek seek = SEEK_NOTHING;
    if (now.kind == TIMELINE_IS_ABSENT)
        return seek;
    seek.playing = false;
    // Between two marks, a step back goes to the one just passed.
    bool between = now.kind == TIMELINE_IS_RECORDED && now.step >= 0 &&
                   now.time > player_step_place(live->player, now.step).moment;
    double goal = now.step + steps + (steps < 0 && between);
    if (now.steps == 0)
        seek.time = now.time + steps * now.duration / 100;
    else if (now.kind == TIMELINE_IS_RECORDED && (goal < 0 || goal >= now.steps))
        seek.time = goal < 0 ? 0 : now.duration;
    else
        seek.step = goal;
    return seek;
}

Seek seek_share(const LiveScene *live, double share) {
    Timeline now = timeline_of(live);
    Seek seek = SEEK_NOTHING;
    double step = round(share * (now.steps - 1));
    if (now.kind == TIMELINE_IS_RECORDED)
        seek.time = share * now.duration;
    else if (now.kind == TIMELINE_IS_OFFERED && step != now.step)
        seek.step = step;
    return seek;
}

Seek seek_faster(const LiveScene *live, double factor) {
    Timeline now = timeline_of(live);
    Seek seek = SEEK_NOTHING;
    if (now.rate != 0)
        seek.rate = CLAMP(fabs(now.rate) * factor, 1 / FASTEST_PLAY, FASTEST_PLAY);
    return seek;
}
