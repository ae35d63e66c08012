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

enum { OUT_OF_MEMORY = 0x505, GUILTY_CONTEXT_RESET = 0x8253, RENDERER = 0x1f01 };
enum { EGL_NONE = 0x3038, EGL_LOSE_CONTEXT_ON_RESET = 0x31bf, EGL_CUDA_DEVICE = 0x323a };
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

// With the fault "cards", the real device is listed after three cards that it stands in for. These
// are their numbers for CUDA, before CUDA_VISIBLE_DEVICES hides and renumbers them.
static char cards[] = "201";
static void *real_device;

static char *as_card(void *device) {
    return device == cards || device == cards + 1 || device == cards + 2 ? device : NULL;
}

static unsigned query_devices(int room, void **devices, int *count) {
    unsigned ok = REAL(query_devices, "eglQueryDevicesEXT")(room, devices, count);
    if (has_fault("cards")) {
        real_device = devices[*count - 1];
        for (*count = 0; *count < 4; ++*count)
            devices[*count] = *count < 3 ? cards + *count : real_device;
    }
    return ok;
}

static const char *device_string(void *device, int name) {
    return as_card(device) ? "EGL_NV_device_cuda"
                           : REAL(device_string, "eglQueryDeviceStringEXT")(device, name);
}

static unsigned cuda_number(void *card, int name, long *number) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    visible = visible ? visible : "0,1,2";
    const char *found = strchr(visible, *as_card(card));
    *number = found ? (found - visible) / 2 : -1;
    return found && name == EGL_CUDA_DEVICE;
}

static void *platform_display(unsigned platform, void *native, const int *attributes) {
    if (as_card(native))
        (void)fprintf(stderr, "opened card %c\n", *as_card(native));
    return REAL(platform_display, "eglGetPlatformDisplayEXT")(
        platform, as_card(native) ? real_device : native, attributes);
}

static const char *get_string(unsigned name) {
    return name == RENDERER && has_fault("cards") ? "A card"
                                                  : REAL(get_string, "glGetString")(name);
}

static void *find(const char *name) {
    const struct {
        const char *name;
        void *function;
    } own[] = {{"eglCreateContext", create_context},
               {"glGetGraphicsResetStatusARB", reset_status},
               {"glDispatchCompute", dispatch},
               {"glBlendFunc", blend},
               {"glBufferData", buffer_data},
               {"glGetError", get_error},
               {"glReadPixels", read_pixels},
               {"glBufferSubData", buffer_sub_data},
               {"glGetIntegerv", get_integer},
               {"glFenceSync", fence},
               {"eglQueryDevicesEXT", query_devices},
               {"eglQueryDeviceStringEXT", device_string},
               {"eglQueryDeviceAttribEXT", cuda_number},
               {"eglGetPlatformDisplayEXT", platform_display},
               {"glGetString", get_string}};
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

// As on Windows while the window is being moved.
void glfwWaitEvents(void) {
    ((void (*)(void))dlsym(RTLD_NEXT, __func__))();
    if (has_fault("moving"))
        (void)fputs("moving\n", stderr);
    for (int i = 0; i < 6000 && has_fault("moving"); i++)
        usleep(10000);
}
