// Maps a pointer or key event to actions. It changes nothing but the UI state.
#pragma once

#include "server/ui/input/actions.h"
#include "server/ui/input/ui_state.h"

Actions input_to_actions(UiState *ui, const Input *input, const InputContext *context);
