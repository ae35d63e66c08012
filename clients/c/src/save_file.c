#include "save_file.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4096, MOST_LINKS = 40, NEW_MODE = 0666, PRIVATE_MODE = 0600, MODE_BITS = 07777 };

/* Those that return an int give 0 or an errno. */

/* Writing raises SIGPIPE for a pipe with no reader, and SIGXFSZ at the limit on a file's size. */
static int write_all(int fd, const char *bytes, size_t size) {
    sigset_t quiet, before, earlier, pending;
    sigemptyset(&quiet);
    sigaddset(&quiet, SIGPIPE);
    sigaddset(&quiet, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &quiet, &before);
    sigpending(&earlier);
    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = write(fd, bytes + done, size - done);
        done += written > 0 ? (size_t)written : 0;
        error = written < 0 && errno != EINTR ? errno : 0;
    }
    int raised = error == EPIPE ? SIGPIPE : SIGXFSZ;
    sigpending(&pending);
    if (error && sigismember(&pending, raised) && !sigismember(&earlier, raised)) {
        sigemptyset(&quiet);
        sigaddset(&quiet, raised);
        sigwait(&quiet, &raised);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int close_after(int fd, int error) {
    return close(fd) == 0 || error ? error : errno;
}

static int write_in_place(const char *path, const char *bytes, size_t size) {
    int fd = open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
    return fd < 0 ? errno : close_after(fd, write_all(fd, bytes, size));
}

/* Puts `name` in place of the path's last part, or of all of it if `name` is absolute. */
static int set_name(char path[PATH_SIZE], const char *name) {
    const char *slash = strrchr(path, '/');
    size_t start = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0;
    if (start + strlen(name) >= PATH_SIZE)
        return ENAMETOOLONG;
    memcpy(path + start, name, strlen(name) + 1);
    return 0;
}

/* Unlike realpath, it also follows a link to a file that is not there yet. */
static int follow_links(const char *path, char target[PATH_SIZE]) {
    *target = '\0';
    int error = set_name(target, path);
    for (int links = 0; !error; links++) {
        char next[PATH_SIZE + 1];
        ssize_t length = readlink(target, next, PATH_SIZE);
        if (length < 0)
            break;
        next[length] = '\0';
        error = links < MOST_LINKS ? set_name(target, next) : ELOOP;
    }
    return error;
}

/* `temporary` comes as the target's path, and becomes that of a new file beside it. */
static int create_beside(char temporary[PATH_SIZE], mode_t mode, int *fd) {
    int error = EEXIST;
    for (unsigned number = 0; error == EEXIST; number++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".spritecast-%ld-%u.part", (long)getpid(), number);
        error = set_name(temporary, name);
        if (!error && (*fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) < 0)
            error = errno;
    }
    return error;
}

/* Only root may give a file away, and some file systems keep no modes, so these may fail. */
static void copy_access(int fd, const struct stat *older) {
    bool same_group =
        fchown(fd, older->st_uid, older->st_gid) == 0 || fchown(fd, (uid_t)-1, older->st_gid) == 0;
    (void)fchmod(fd, older->st_mode & (same_group ? MODE_BITS : MODE_BITS & ~S_IRWXG));
}

static int replace(const char *target, const struct stat *older, const char *bytes, size_t size) {
    if (older && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0)
        return errno;
    char temporary[PATH_SIZE];
    memcpy(temporary, target, strlen(target) + 1);
    int fd = -1, error = create_beside(temporary, older ? PRIVATE_MODE : NEW_MODE, &fd);
    if (error)
        return error;
    error = write_all(fd, bytes, size);
    if (older && !error) {
        copy_access(fd, older);
        error = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
    }
    error = close_after(fd, error);
    if (!error && rename(temporary, target) != 0)
        error = errno;
    if (error)
        (void)unlink(temporary);
    return error;
}

static int save(const char *path, const char *bytes, size_t size) {
    char target[PATH_SIZE];
    struct stat older, named;
    int error = follow_links(path, target);
    if (error)
        return error;
    if (stat(path, &older) != 0)
        return errno == ENOENT ? replace(target, NULL, bytes, size) : errno;
    /* A link to an open descriptor, as /dev/stdout is, may lead to a file that has no name.
     */
    bool has_name = stat(target, &named) == 0;
    return S_ISREG(older.st_mode) && has_name ? replace(target, &older, bytes, size)
                                              : write_in_place(path, bytes, size);
}

scast_status scast_save(const char *path, const char *bytes, size_t size) {
    int error = save(path, bytes, size);
    return error ? scast_fail(SCAST_SYSTEM, "cannot write %s: %s", path, strerror(error))
                 : SCAST_OK;
}
