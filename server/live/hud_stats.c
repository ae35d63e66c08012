#include "server/live/hud_stats.h"

#include "base/platform/clock.h"

#include <math.h>

#define ERROR_SECONDS 15

void hud_stats_set_error(HudStats *hud_stats, const char *method, const Error *error) {
    error_set(&hud_stats->last_error, error->code, "%s: %s", method, error->message);
    hud_stats->last_error_time = seconds_now();
    hud_stats->version++;
}

void hud_stats_poll(HudStats *hud_stats, uint64_t received) {
    double now = seconds_now(), seconds = now - hud_stats->since;
    if (seconds < 1)
        return;
    double fps = round((double)hud_stats->frames / seconds);
    double bytes_per_second = (double)(received - hud_stats->received) / seconds;
    bytes_per_second = bytes_per_second < 1e3 ? 0 : bytes_per_second;
    hud_stats->version += fps != hud_stats->fps ||
                          bytes_per_second != hud_stats->bytes_per_second ||
                          hud_stats->clients != hud_stats->clients_then;
    hud_stats->fps = fps;
    hud_stats->bytes_per_second = bytes_per_second;
    hud_stats->clients_then = hud_stats->clients;
    hud_stats->frames = 0;
    hud_stats->received = received;
    hud_stats->since = now;
    if (hud_stats->last_error.code && now - hud_stats->last_error_time > ERROR_SECONDS) {
        hud_stats->last_error = (Error){0};
        hud_stats->version++;
    }
}
