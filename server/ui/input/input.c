#include "server/ui/input/input.h"

#include "server/ui/input/input_handlers.h"

Actions viewer_input(Viewer *viewer, const Input *input, const Situation *situation) {
    Turn turn = {.viewer = viewer, .input = input, .situation = situation};
    if (input->type == KEYBOARD_DOWN || input->type == KEYBOARD_UP)
        take_key(&turn);
    else
        take_pointer(&turn);
    return turn.actions;
}
