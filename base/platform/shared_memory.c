#include "base/platform/shared_memory.h"

#ifdef __linux__
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

// With its size sealed, no access to it can fault.
static int create_sealed(size_t size) {
    int file = memfd_create("spritecast", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0 && (ftruncate(file, (off_t)size) ||
                      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))) {
        close(file);
        return -1;
    }
    return file;
}

static bool send_descriptors(int socket, const void *message, size_t length,
                             const int descriptors[2]) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(2 * sizeof(int))];
    } control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(2 * sizeof(int));
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), descriptors, 2 * sizeof(int));
    struct msghdr envelope = {.msg_iov = &(struct iovec){(void *)message, length},
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof control};
    return sendmsg(socket, &envelope, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

bool shared_offer(SharedMemory *memory, size_t size, intptr_t socket, const void *message,
                  size_t length) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    int file = create_sealed(size);
    void *bytes =
        file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *memory = (SharedMemory){bytes == MAP_FAILED ? NULL : bytes, size, ends[0]};
    bool sent =
        memory->bytes && send_descriptors((int)socket, message, length, (int[]){file, ends[1]});
    if (file >= 0)
        close(file);
    close(ends[1]);
    if (!sent)
        shared_finish(memory);
    return sent;
}

void shared_finish(SharedMemory *memory) {
    if (memory->bytes)
        munmap(memory->bytes, memory->size);
    close((int)memory->receipts);
}

void shared_give_receipt(const SharedMemory *memory) {
    send((int)memory->receipts, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool shared_send_now(intptr_t socket, const void *message, size_t length) {
    return send((int)socket, message, length, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

bool shared_take_receipt(const SharedMemory *memory) {
    return recv((int)memory->receipts, &(char){0}, 1, MSG_DONTWAIT) == 1;
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"
// clang-format off
bool shared_offer(SharedMemory *memory, size_t size, intptr_t socket, const void *message,
                  size_t length) { return false; }
void shared_finish(SharedMemory *memory) {}
void shared_give_receipt(const SharedMemory *memory) {}
bool shared_take_receipt(const SharedMemory *memory) { return false; }
bool shared_send_now(intptr_t socket, const void *message, size_t length) { return false; }
// clang-format on
#endif
