#include "server/live/meter.h"

#include "base/platform/clock.h"

#include <math.h>

#define REFUSAL_SECONDS 15

void meter_refuse(Meter *meter, const char *method, const Error *error) {
    error_set(&meter->refusal, error->code, "%s: %s", method, error->message);
    meter->refusal_time = seconds_now();
    meter->version++;
}

void meter_poll(Meter *meter, uint64_t received) {
    double now = seconds_now(), seconds = now - meter->since;
    if (seconds < 1)
        return;
    double fps = round((double)meter->frames / seconds);
    double bytes_per_second = (double)(received - meter->received) / seconds;
    bytes_per_second = bytes_per_second < 1e3 ? 0 : bytes_per_second;
    meter->version += fps != meter->fps || bytes_per_second != meter->bytes_per_second ||
                      meter->clients != meter->clients_then;
    meter->fps = fps;
    meter->bytes_per_second = bytes_per_second;
    meter->clients_then = meter->clients;
    meter->frames = 0;
    meter->received = received;
    meter->since = now;
    if (meter->refusal.code && now - meter->refusal_time > REFUSAL_SECONDS) {
        meter->refusal = (Error){0};
        meter->version++;
    }
}
