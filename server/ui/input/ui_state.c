#include "server/ui/input/ui_state.h"

bool ui_state_held_key(const UiState *ui, Input *release) {
    for (int i = 0; i < MAX_HELD_KEYS; i++)
        if (*ui->held[i].text) {
            *release = (Input){.type = KEYBOARD_UP, .key = ui->held[i]};
            return true;
        }
    return false;
}
