#include "renderer/surface/offscreen.h"

#include "base/log.h"
#include "renderer/surface/gl_context.h"

#include <glad/egl.h>
#include <glad/gl.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 32 };

#define UNUSABLE(error, cause) FAIL(error, ERROR_UNSUPPORTED, "no usable OpenGL: %s", cause)

// It stays initialised: unloading Mesa's driver orphans its globals, which look like leaks.
static EGLDisplay display;
static EGLContext context;

static bool only_software(Error *error) {
    return FAIL(error, ERROR_UNSUPPORTED, "it is faster than the software OpenGL here");
}

static bool device_is_software(EGLDeviceEXT device) {
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static EGLContext create_version(EGLConfig config, int major, EGLint at_reset) {
    const EGLint attributes[][2] = {
        {EGL_CONTEXT_MAJOR_VERSION_KHR, major},
        {EGL_CONTEXT_MINOR_VERSION_KHR, 3},
        {EGL_CONTEXT_OPENGL_PROFILE_MASK_KHR, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT_KHR},
        {EGL_CONTEXT_FLAGS_KHR, context_debugging() ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0},
        {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_KHR, at_reset},
        {EGL_NONE}};
    return eglCreateContext(display, config, EGL_NO_CONTEXT, (const EGLint *)attributes);
}

// Some drivers give exactly the version that is asked for. Unless it is told to report a reset of
// the GPU, Mesa's AMD driver aborts the process.
static bool create_context(void) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config;
    EGLint count;
    if (!eglChooseConfig(display, wanted, &config, 1, &count) || !count)
        config = EGL_NO_CONFIG_KHR;
    if (!eglBindAPI || !eglBindAPI(EGL_OPENGL_API))
        return false;
    for (int major = 4; major >= 3 && !context; major--) {
        context = create_version(config, major, EGL_LOSE_CONTEXT_ON_RESET_KHR);
        if (!context)
            context = create_version(config, major, EGL_NO_RESET_NOTIFICATION_KHR);
    }
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static bool open_display(EGLenum platform, void *native, bool hardware_only, Error *error) {
    display = eglGetPlatformDisplayEXT(platform, native, NULL);
    if (!display || !eglInitialize(display, NULL, NULL)) {
        display = NULL;
        return UNUSABLE(error, "the EGL driver does not start");
    }
    // Only an initialised display tells its version, and so which functions there are.
    bool created = gladLoaderLoadEGL(display) && create_context() &&
                   gladLoadGL(eglGetProcAddress) && GLAD_GL_VERSION_3_3;
    if (created && !(hardware_only && context_is_software()))
        return true;
    offscreen_finish();
    eglTerminate(display);
    display = NULL;
    return created ? only_software(error)
                   : UNUSABLE(error, "the driver has no OpenGL 3.3 core profile");
}

static bool device_starts(EGLDeviceEXT device) {
    EGLDisplay trial = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    return trial && eglInitialize(trial, NULL, NULL) && eglTerminate(trial);
}

// CUDA's number for the card, or -1 if it has none or CUDA_VISIBLE_DEVICES hides it.
static int cuda_number(EGLDeviceEXT device) {
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    EGLAttrib number;
    return extensions && strstr(extensions, "EGL_NV_device_cuda") &&
                   eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &number)
               ? (int)number
               : -1;
}

// EGL has an order of its own, and lists cards that belong to other jobs. This leaves CUDA's cards
// in CUDA's order, and then the other devices: with `masked`, only the software ones.
static int order_as_cuda(EGLDeviceEXT *devices, int count, bool masked) {
    EGLDeviceEXT listed[MOST_DEVICES];
    int numbers[MOST_DEVICES], kept = 0;
    for (int i = 0; i < count; i++)
        numbers[i] = cuda_number(listed[i] = devices[i]);
    for (int number = 0; number < MOST_DEVICES; number++)
        for (int i = 0; i < count; i++)
            if (numbers[i] == number)
                devices[kept++] = listed[i];
    for (int i = 0; i < count; i++)
        if (numbers[i] < 0 && (!masked || device_is_software(listed[i])))
            devices[kept++] = listed[i];
    return kept;
}

// A card may be listed again by a driver that cannot run it, so only those that start are counted.
// Returns the place of the chosen one among the devices.
static int find_gpu(const EGLDeviceEXT *devices, int count, int gpu) {
    int places[MOST_DEVICES], usable = 0;
    for (int i = 0; i < count && usable <= gpu; i++)
        if (!device_is_software(devices[i]) && device_starts(devices[i]))
            places[usable++] = i;
    if (!usable)
        log_line("--gpu %d: there is no GPU", gpu);
    else if (gpu >= usable)
        log_line("--gpu %d: taking GPU %d, as there are %d", gpu, gpu % usable, usable);
    return usable ? places[gpu % usable] : 0;
}

bool offscreen_init(bool hardware_only, int gpu, Error *error) {
    if (!gladLoaderLoadEGL(EGL_NO_DISPLAY))
        return UNUSABLE(error, "libEGL.so.1 cannot be loaded");
    // Opening a display replaces these flags with its own.
    bool platforms = GLAD_EGL_EXT_platform_base, surfaceless = GLAD_EGL_MESA_platform_surfaceless;
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (!platforms || !GLAD_EGL_EXT_device_base ||
        !eglQueryDevicesEXT(MOST_DEVICES, devices, &count))
        count = 0;
    const bool masked = getenv("CUDA_VISIBLE_DEVICES");
    if (masked || gpu >= 0) // asking starts CUDA, which takes time
        count = order_as_cuda(devices, count, masked);
    // Merely starting a software rasteriser costs time and memory.
    if (hardware_only && count == 1 && device_is_software(devices[0]))
        return masked ? UNUSABLE(error, "CUDA_VISIBLE_DEVICES names no card with an EGL driver")
                      : only_software(error);
    (void)UNUSABLE(error, "EGL has no driver that works without a display");
    int first = gpu < 0 ? 0 : find_gpu(devices, count, gpu);
    for (int software = 0; software <= !hardware_only; software++)
        for (int i = 0; i < count; i++) {
            EGLDeviceEXT device = devices[(first + i) % count];
            if (device_is_software(device) == software &&
                open_display(EGL_PLATFORM_DEVICE_EXT, device, hardware_only, error))
                return true;
        }
    return platforms && surfaceless && !masked &&
           open_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, hardware_only, error);
}

void offscreen_finish(void) {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (context)
        eglDestroyContext(display, context);
    context = EGL_NO_CONTEXT;
    if (eglReleaseThread)
        eglReleaseThread();
}
