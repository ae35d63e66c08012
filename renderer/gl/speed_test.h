// Which back end `auto` takes. A driver's name does not tell: software ones come under many, and a
// data-centre card can lose to its node's cores.
#pragma once

#include "renderer/frame/backend.h"

// Whether `gl`, whose context is current, draws a live frame sooner than `cpu` with so many
// threads. If not, `error` has the times. They are measured once, and kept for a month in the
// user's cache.
bool gl_is_faster(Backend *gl, int threads, Error *error);
