#include "base/platform/resource_limits.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

int machine_cores(void) {
    return (int)uv_available_parallelism();
}

#ifdef __linux__
#include <sys/param.h>
#include <sys/resource.h>

// The least limit of a control group and its ancestors. `group` is cut down on the way.
static size_t group_limit(const char *root, char *group, const char *name) {
    size_t least = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[8192], line[32];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        FILE *file = fopen(path, "re");
        size_t limit =
            file && fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0; // "max" gives 0
        least = limit ? MIN(least, limit) : least;
        if (file)
            fclose(file);
    }
    return least;
}

// uv_get_constrained_memory() overlooks the limits of a group's ancestors, where schedulers set
// them.
size_t machine_memory(void) {
    size_t memory = uv_get_total_memory();
    struct rlimit address_space;
    if (!getrlimit(RLIMIT_AS, &address_space))
        memory = MIN(memory, address_space.rlim_cur);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[4096]; groups && fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        char *first_version = strstr(line, ":memory:");
        size_t limit = SIZE_MAX;
        if (first_version)
            limit = group_limit("/sys/fs/cgroup/memory", first_version + strlen(":memory:"),
                                "memory.limit_in_bytes");
        else if (!strncmp(line, "0::", 3))
            limit = group_limit("/sys/fs/cgroup", line + 3, "memory.max");
        memory = MIN(memory, limit);
    }
    if (groups)
        fclose(groups);
    return memory;
}
#else
size_t machine_memory(void) {
    return uv_get_total_memory();
}
#endif
