#include "base/platform/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

// Otherwise the next file or socket to be opened would take the stream's number.
void process_prepare(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool process_ignores_hangup(void) {
    struct sigaction action = {0};
    sigaction(SIGHUP, NULL, &action);
    return action.sa_handler == SIG_IGN;
}

size_t process_free_descriptors(size_t wanted) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, wanted));
    setrlimit(RLIMIT_NOFILE, &limit);
    int limit_now = (int)MIN(limit.rlim_cur, wanted);
    // Linux doubles its table as it fills, which stalls a process with threads for milliseconds.
    int highest = fcntl(STDERR_FILENO, F_DUPFD, limit_now - 1);
    if (highest >= 0)
        close(highest);
    size_t count = 0;
    for (int descriptor = 0; descriptor < limit_now; descriptor++)
        count += fcntl(descriptor, F_GETFD) < 0;
    return count;
}
