#include "server/ui/input/input_to_actions.h"

#include "server/ui/input/input_handlers.h"

Actions input_to_actions(UiState *ui, const Input *input, const InputContext *context) {
    InputHandler handler = {.ui = ui, .input = input, .context = context};
    if (input->type == KEYBOARD_DOWN || input->type == KEYBOARD_UP)
        handle_key(&handler);
    else
        handle_pointer(&handler);
    return handler.actions;
}
