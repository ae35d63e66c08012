#include "base/platform/file.h"

#include <errno.h>
#include <poll.h>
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
