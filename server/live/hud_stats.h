// The HUD's statistics, which change once a second, and its last error.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct HudStats {
    uint64_t version; // rises when what it shows does
    double fps, bytes_per_second;
    size_t clients;
    size_t stale_clients; // those whose scene is not as they hold it
    Error last_error;     // the last refused call, for a while

    uint64_t frames, received; // since `since`, and as of then
    double since, last_error_time;
    size_t clients_then;
    bool omitted; // from the HUD, where there is no network to speak of
} HudStats;

void hud_stats_set_error(HudStats *hud_stats, const char *method, const Error *error);
// `received` is all the bytes so far.
void hud_stats_poll(HudStats *hud_stats, uint64_t received);
