// The methods that change no scene, but for those of session.h. Each is its call's first step.
#pragma once

#include "server/requests/request.h"
#include "server/ui/seat/render_request.h"

void request_pick(Request *request, LiveScene *live);
void request_query(Request *request, LiveScene *live);
void request_collide(Request *request, LiveScene *live);

// `ranges` are those of density objects in the last picture.
void request_get(Request *request, LiveScene *live, const Fields *ranges);
void request_list(Request *request, const Seat *seat);
void request_series(Request *request, const SceneSettings *settings);
void request_stats(Request *request, LiveScene *live, const RenderQueue *render_queue,
                   size_t clients);

void request_screenshot(Request *request, Seat *seat);
// Submits a copy of `render` as the call's task, and waits. `next` is taken only if it is drawn.
void request_render(Request *request, const RenderRequest *render, RequestStep next);

void request_input(Request *request, Seat *seat, ListNode *waiters);
// For the types of `input` that restyle and inspect. False for any other.
bool request_inspect(Request *request, Seat *seat);
void request_playback(Request *request, LiveScene *live, ListNode *waiters);
