#include "base/platform/file.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *file_open(const char *path) {
    return fopen(path, "rbe");
}

FILE *file_create(const char *path) {
    struct stat found;
    bool stream = !stat(path, &found) && (S_ISFIFO(found.st_mode) || S_ISCHR(found.st_mode));
    return fopen(path, stream ? "wbe" : "wbxe");
}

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

bool file_seek(FILE *file, uint64_t offset) {
    return !fseeko(file, (off_t)offset, SEEK_SET);
}

bool file_seek_end(FILE *file) {
    return !fseeko(file, 0, SEEK_END);
}

uint64_t file_offset(FILE *file) {
    return (uint64_t)ftello(file);
}

bool file_is_regular(FILE *file) {
    struct stat found;
    return !fstat(fileno(file), &found) && S_ISREG(found.st_mode);
}

// EINVAL is for a pipe, a device or a file system that has nothing to flush to.
bool file_sync(FILE *file) {
    return !fsync(fileno(file)) || errno == EINVAL;
}

bool file_has_room(FILE *file) {
    return poll(&(struct pollfd){.fd = fileno(file), .events = POLLOUT}, 1, 0) == 1;
}
