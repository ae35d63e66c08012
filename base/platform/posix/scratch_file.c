#include "base/platform/file.h"

#include <stdlib.h>
#include <unistd.h>

// By default /var/tmp, because /tmp is often held in memory.
FILE *file_scratch(void) {
    const char *folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/spritecast-XXXXXX", folders[i] ? folders[i] : "");
        int descriptor = folders[i] ? mkstemp(path) : -1;
        if (descriptor >= 0) {
            unlink(path);
            return fdopen(descriptor, "w+b");
        }
    }
    return NULL;
}
