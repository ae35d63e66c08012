// The tests that compare the gl back end with cpu when it starts, on scenes of random sprites.
#pragma once

#include "renderer/frame/backend.h"

// False if it cannot draw a tiny scene that uses each way of drawing, or draws it differently. The
// memory budget does not apply.
bool self_test(Backend *gl);
// Whether `gl`, whose context is current, draws a live frame sooner than `cpu` with so many
// threads. A driver's name does not tell: software ones come under many, and a data-centre card can
// lose to its node's cores. If not, `error` has the times. They are measured once, and kept for a
// month in the user's cache.
bool gl_is_faster(Backend *gl, int threads, Error *error);
