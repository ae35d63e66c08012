#include "base/platform/file.h"

#include <uv.h>

enum { PATH_SIZE = 4096 };

static void make_folder(const char *path) {
    uv_fs_t request;
    uv_fs_mkdir(NULL, &request, path, 0700, NULL);
    uv_fs_req_cleanup(&request);
}

// In $XDG_CACHE_HOME/spritecast, which is ~/.cache/spritecast by default.
FILE *file_open_cached(const char *name, bool writing) {
    char root[PATH_SIZE], folder[PATH_SIZE + 32], path[2 * PATH_SIZE];
    const bool named = !uv_os_getenv("XDG_CACHE_HOME", root, &(size_t){sizeof root}) && *root;
    if (!named && uv_os_homedir(root, &(size_t){sizeof root}))
        return NULL;
    snprintf(folder, sizeof folder, "%s%s", root, named ? "" : "/.cache");
    snprintf(path, sizeof path, "%s/spritecast", folder);
    if (writing) {
        make_folder(folder);
        make_folder(path);
    }
    snprintf(path, sizeof path, "%s/spritecast/%s", folder, name);
    if (!writing)
        return file_open(path);
    uv_fs_t request;
    uv_fs_unlink(NULL, &request, path, NULL);
    uv_fs_req_cleanup(&request);
    return file_create(path);
}
