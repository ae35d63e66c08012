// A viewer takes input and returns actions. It touches nothing but itself.
#pragma once

#include "server/ui/input/actions.h"
#include "server/ui/input/viewer.h"

Actions viewer_input(Viewer *viewer, const Input *input, const Situation *situation);
