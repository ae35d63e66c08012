// WebAssembly has no folder for temporary files.
#include "base/platform/file.h"

#include <errno.h>

FILE *file_scratch(void) {
    errno = ENOSYS;
    return NULL;
}
