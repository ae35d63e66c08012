// Compares a driver with the cpu back end, on a tiny scene that uses each way of drawing.
#pragma once

#include "renderer/frame/backend.h"

// False if the back end cannot draw it, or draws it differently. The memory budget does not apply.
bool self_test(Backend *backend);
