// Stands between the server and the real GL driver, and gives that the fault which the file named
// by ODD_DRIVER holds at the time. As libEGL.so.1 it loads the real one from ODD_DRIVER_EGL, and
// preloaded it takes the place of GLFW's loader. It reports contexts, buffers, uploads and
// read-backs on standard error.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_MEMORY = 0x505, GUILTY_CONTEXT_RESET = 0x8253 };
enum { EGL_NONE = 0x3038, EGL_LOSE_CONTEXT_ON_RESET = 0x31bf };
enum { MAX_TEXTURE_BUFFER_SIZE = 0x8c2b, MAX_VERTEX_TEXTURE_IMAGE_UNITS = 0x8b4c };
enum { LEAST_TEXELS = 65536, LEAST_UNITS = 16 }; // that OpenGL 3.3 allows

typedef void *(*Loader)(const char *name);

static Loader load;
static unsigned error;
static bool reports_resets;

static bool has_fault(const char *name) {
    char fault[32] = "";
    FILE *file = fopen(getenv("ODD_DRIVER"), "r");
    bool found = file && fgets(fault, sizeof fault, file) && !strcmp(fault, name);
    if (file)
        (void)fclose(file);
    return found;
}

#define REAL(own, name) ((__typeof__(&(own)))load(name))

static void *create_context(void *display, void *config, void *share, const int *attributes) {
    for (const int *pair = attributes; *pair != EGL_NONE; pair += 2)
        reports_resets |= pair[1] == EGL_LOSE_CONTEXT_ON_RESET;
    (void)fputs("new context\n", stderr);
    return REAL(create_context, "eglCreateContext")(display, config, share, attributes);
}

static unsigned reset_status(void) {
    if (has_fault("reset") && !reports_resets)
        abort(); // as Mesa's AMD driver does
    return has_fault("reset") ? GUILTY_CONTEXT_RESET : 0;
}

static void dispatch(unsigned x, unsigned y, unsigned z) {
    if (!has_fault("compute"))
        REAL(dispatch, "glDispatchCompute")(x, y, z);
}

static void blend(unsigned source, unsigned target) {
    REAL(blend, "glBlendFunc")(source, has_fault("blend") ? source : target);
}

static void buffer_data(unsigned target, long size, const void *data, unsigned usage) {
    if (size)
        (void)fprintf(stderr, "allocated %ld\n", size);
    if (size && has_fault("memory"))
        error = OUT_OF_MEMORY;
    else
        REAL(buffer_data, "glBufferData")(target, size, data, usage);
}

static void buffer_sub_data(unsigned target, long offset, long size, const void *data) {
    (void)fprintf(stderr, "uploaded %ld\n", size);
    REAL(buffer_sub_data, "glBufferSubData")(target, offset, size, data);
}

static void get_integer(unsigned name, int *values) {
    REAL(get_integer, "glGetIntegerv")(name, values);
    if (name == MAX_TEXTURE_BUFFER_SIZE && has_fault("small"))
        *values = LEAST_TEXELS;
    if (name == MAX_VERTEX_TEXTURE_IMAGE_UNITS && has_fault("small"))
        *values = LEAST_UNITS;
}

// A slow frame, which lasts until the fault is lifted, or for a minute.
static void *fence(unsigned condition, unsigned flags) {
    if (has_fault("stall"))
        (void)fputs("stalled\n", stderr);
    for (int i = 0; i < 6000 && has_fault("stall"); i++)
        usleep(10000);
    return REAL(fence, "glFenceSync")(condition, flags);
}

static unsigned get_error(void) {
    unsigned own = error;
    error = 0;
    return own ? own : REAL(get_error, "glGetError")();
}

static void read_pixels(int x, int y, int width, int height, unsigned layout, unsigned type,
                        void *to) {
    (void)fprintf(stderr, "read back %dx%d\n", width, height);
    REAL(read_pixels, "glReadPixels")(x, y, width, height, layout, type, to);
}

static void *find(const char *name) {
    const struct {
        const char *name;
        void *function;
    } own[] = {{"eglCreateContext", create_context}, {"glGetGraphicsResetStatusARB", reset_status},
               {"glDispatchCompute", dispatch},      {"glBlendFunc", blend},
               {"glBufferData", buffer_data},        {"glGetError", get_error},
               {"glReadPixels", read_pixels},        {"glBufferSubData", buffer_sub_data},
               {"glGetIntegerv", get_integer},       {"glFenceSync", fence}};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (!strcmp(name, own[i].name))
            return own[i].function;
    return load(name);
}

void *eglGetProcAddress(const char *name) {
    load = load ? load : (Loader)dlsym(dlopen(getenv("ODD_DRIVER_EGL"), RTLD_NOW), __func__);
    return strcmp(name, __func__) ? find(name) : (void *)eglGetProcAddress;
}

void *glfwGetProcAddress(const char *name) {
    load = (Loader)dlsym(RTLD_NEXT, __func__);
    return find(name);
}
