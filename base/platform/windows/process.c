#include "base/platform/process.h"

#include <windows.h>

#include <mmsystem.h>

// Waits otherwise end in steps of 16 ms, which is a whole frame.
void process_prepare(void) {
    timeBeginPeriod(1);
}

bool process_ignores_hangup(void) {
    return false;
}

// Sockets are handles, which have no limit of this kind.
size_t process_free_descriptors(size_t wanted) {
    return wanted;
}
