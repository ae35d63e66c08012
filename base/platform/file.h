// What standard C cannot say about files. Paths are UTF-8, streams are binary, and a failure sets
// errno.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

FILE *file_open(const char *path);
// For writing. A pipe or a device is opened; any other file that exists is refused, with EEXIST.
FILE *file_create(const char *path);
// A file with no name, on disk, to write and read back.
FILE *file_scratch(void);
bool file_seek(FILE *file, uint64_t offset);
// False for a stream, which has no end to go to.
bool file_seek_end(FILE *file);
uint64_t file_offset(FILE *file);
// Not a pipe or a device.
bool file_is_regular(FILE *file);
// Waits until what the system has been given is on the disk. Another thread may write meanwhile.
bool file_sync(FILE *file);
// A short write would not block. Windows cannot tell, and says yes.
bool file_has_room(FILE *file);
// The small file of this name among the user's caches, or NULL. Not in the core.
FILE *file_open_cached(const char *name, bool writing);
