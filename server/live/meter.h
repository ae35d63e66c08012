// The HUD's figures, which change once a second, and its news.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Meter {
    uint64_t version; // rises when what it shows does
    double fps, bytes_per_second;
    size_t clients;
    Error refusal; // the last refused call, for a while

    uint64_t frames, received; // since `since`, and as of then
    double since, refusal_time;
    size_t clients_then;
} Meter;

void meter_refuse(Meter *meter, const char *method, const Error *error);
// `received` is all the bytes so far.
void meter_poll(Meter *meter, uint64_t received);
