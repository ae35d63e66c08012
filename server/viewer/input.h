// A viewer takes input and returns actions. It touches nothing but itself.
#pragma once

#include "server/viewer/actions.h"
#include "server/viewer/viewer.h"

Actions viewer_input(Viewer *viewer, const Input *input, const Situation *situation);
