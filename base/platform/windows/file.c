// The program's manifest makes UTF-8 its code page, so the narrow calls take any path.
#include "base/platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

FILE *file_open(const char *path) {
    return fopen(path, "rb");
}

// Pipes and devices ignore the demand for a new file.
FILE *file_create(const char *path) {
    int file = _open(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return file < 0 ? NULL : _fdopen(file, "wb");
}

FILE *file_scratch(void) {
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    errno = EACCES;
    if (!GetTempPathW(MAX_PATH + 1, folder) || !GetTempFileNameW(folder, L"sc", 0, path))
        return NULL;
    return _wfopen(path, L"w+bD");
}

static HANDLE handle_of(FILE *file) {
    return (HANDLE)_get_osfhandle(_fileno(file));
}

bool file_is_regular(FILE *file) {
    return GetFileType(handle_of(file)) == FILE_TYPE_DISK;
}

bool file_sync(FILE *file) {
    errno = EIO;
    return !file_is_regular(file) || FlushFileBuffers(handle_of(file));
}

// Seeking in a pipe seems to succeed.
static bool seek(FILE *file, int64_t offset, int origin) {
    if (file_is_regular(file))
        return !_fseeki64(file, offset, origin);
    errno = ESPIPE;
    return false;
}

bool file_seek(FILE *file, uint64_t offset) {
    return seek(file, (int64_t)offset, SEEK_SET);
}

bool file_seek_end(FILE *file) {
    return seek(file, 0, SEEK_END);
}

uint64_t file_offset(FILE *file) {
    return (uint64_t)_ftelli64(file);
}

bool file_has_room(FILE *file) {
    (void)file;
    return true;
}
