// The methods that change no scene, but for those of session.h. Each is its call's first step.
#pragma once

#include "server/asks/ask.h"
#include "server/seats/picture.h"

void ask_pick(Ask *ask, World *world);
void ask_query(Ask *ask, World *world);
void ask_collide(Ask *ask, World *world);

// `ranges` are those of density objects in the last picture.
void ask_get(Ask *ask, Scene *scene, const Fields *ranges);
void ask_list(Ask *ask, const Scene *scene, const Fields *ranges);
void ask_stats(Ask *ask, Scene *scene, const FrameQueue *frames, size_t clients);

void ask_screenshot(Ask *ask, Seat *seat);
// Holds the call until the picture, its task, is drawn. `next` is not taken if it could not be.
void ask_draw(Ask *ask, Seat *seat, PictureOrder order, AskStep next);

void ask_input(Ask *ask, Seat *seat, Link *waiters);
void ask_playback(Ask *ask, World *world, Link *waiters);
