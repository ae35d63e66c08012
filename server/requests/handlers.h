// The methods that change no scene. Each is its call's first step.
#pragma once

#include "server/requests/request.h"
#include "server/ui/seat/render_request.h"

void request_hello(Request *request);
void request_sync(Request *request);
void request_subscribe(Request *request);
void request_export(Request *request);

void request_pick(Request *request);
void request_query(Request *request);
void request_collide(Request *request);

void request_get(Request *request);
void request_list(Request *request);
void request_series(Request *request);
void request_stats(Request *request);

void request_input(Request *request);
void request_playback(Request *request);

void request_screenshot(Request *request);
// Submits a copy of `render` as the call's task, and waits. `next` is taken only if it is drawn.
void request_render(Request *request, const RenderRequest *render, RequestStep next);
