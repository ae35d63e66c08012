#include "server/ui/input/viewer.h"

void viewer_finish(Viewer *viewer) {
    for (size_t i = 0; i < viewer->hidden.count; i++)
        mem_release(viewer->hidden.items[i]);
    VECTOR_FINISH(&viewer->hidden);
}

// The count if it is not hidden.
static size_t find_hidden(const Viewer *viewer, Text id) {
    size_t at = 0;
    while (at < viewer->hidden.count && !text_equal(*viewer->hidden.items[at], id))
        at++;
    return at;
}

bool viewer_hides(const Viewer *viewer, Text id) {
    return find_hidden(viewer, id) < viewer->hidden.count;
}

bool viewer_hide(Viewer *viewer, Text id, bool hidden) {
    size_t at = find_hidden(viewer, id);
    if (hidden == (at < viewer->hidden.count))
        return true;
    viewer->version++;
    if (!hidden) {
        mem_release(viewer->hidden.items[at]);
        viewer->hidden.items[at] = viewer->hidden.items[--viewer->hidden.count];
        return true;
    }
    const Text *copy = text_copy(id);
    if (copy && VECTOR_PUSH(&viewer->hidden, copy))
        return true;
    mem_release(copy);
    return false;
}

bool viewer_held_key(const Viewer *viewer, Input *release) {
    for (int i = 0; i < MOST_HELD_KEYS; i++)
        if (*viewer->held[i].text) {
            *release = (Input){.type = KEYBOARD_UP, .key = viewer->held[i]};
            return true;
        }
    return false;
}
