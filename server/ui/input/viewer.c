#include "server/ui/input/viewer.h"

bool viewer_held_key(const Viewer *viewer, Input *release) {
    for (int i = 0; i < MOST_HELD_KEYS; i++)
        if (*viewer->held[i].text) {
            *release = (Input){.type = KEYBOARD_UP, .key = viewer->held[i]};
            return true;
        }
    return false;
}
