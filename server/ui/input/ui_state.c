#include "server/ui/input/ui_state.h"

bool ui_state_held_key(const UiState *ui, Input *release) {
    for (int i = 0; i < MAX_HELD_KEYS; i++)
        if (*ui->held[i].text) {
            *release = (Input){.type = KEYBOARD_UP, .key = ui->held[i]};
            return true;
        }
    return false;
}

void outline_add(UiState *ui, double x, double y) {
    if (ui->outline_count == MAX_OUTLINE) {
        ui->outline_count /= 2;
        for (size_t i = 1; i < ui->outline_count; i++)
            memcpy(ui->outline[i], ui->outline[2 * i], sizeof *ui->outline);
    }
    ui->outline[ui->outline_count][0] = (float)x;
    ui->outline[ui->outline_count++][1] = (float)y;
}

void outline_rectangle(UiState *ui, double x0, double y0, double x1, double y1) {
    ui->outline_count = 0;
    for (int i = 0; i < 4; i++)
        outline_add(ui, i == 1 || i == 2 ? x1 : x0, i < 2 ? y0 : y1);
}
