#include "renderer/surface/egl.h"

#include "base/log.h"
#include "base/vector.h"

#include <glad/egl.h>
#include <glad/gl.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 32 };

#define UNUSABLE(error, cause) FAIL(error, ERROR_UNSUPPORTED, "no usable OpenGL: %s", cause)

static bool only_software(Error *error) {
    return FAIL(error, ERROR_UNSUPPORTED, "it is faster than the software OpenGL here");
}

static bool debugging(void) {
    const char *setting = getenv("SPRITECAST_GL_DEBUG");
    return setting && !strcmp(setting, "1");
}

static void GLAD_API_PTR abort_on_error(GLenum source, GLenum type, GLuint id, GLenum severity,
                                        GLsizei length, const GLchar *message, const void *user) {
    (void)source, (void)id, (void)severity, (void)length, (void)user;
    if (type != GL_DEBUG_TYPE_ERROR && type != GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR)
        return;
    log_line("GL error: %s", message);
    abort();
}

static bool device_is_software(EGLDeviceEXT device) {
    const char *extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static bool context_is_software(void) {
    static const char *const NAMES[] = {"llvmpipe", "softpipe", "SWR", "SwiftShader", "Software"};
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    for (size_t i = 0; renderer && i < COUNT_OF(NAMES); i++)
        if (strstr(renderer, NAMES[i]))
            return true;
    return false;
}

static bool create_context(Egl *egl) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION_KHR,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION_KHR,
                                 3,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK_KHR,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT_KHR,
                                 EGL_CONTEXT_FLAGS_KHR,
                                 debugging() ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0,
                                 EGL_NONE};
    EGLConfig config;
    EGLint count;
    if (!eglChooseConfig(egl->display, wanted, &config, 1, &count) || !count)
        config = EGL_NO_CONFIG_KHR;
    if (!eglBindAPI || !eglBindAPI(EGL_OPENGL_API))
        return false;
    egl->context = eglCreateContext(egl->display, config, EGL_NO_CONTEXT, attributes);
    return egl->context &&
           eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, egl->context) &&
           gladLoadGL(eglGetProcAddress) && GLAD_GL_VERSION_3_3;
}

static bool open_display(Egl *egl, EGLenum platform, void *native, bool hardware_only,
                         Error *error) {
    *egl = (Egl){eglGetPlatformDisplayEXT(platform, native, NULL), NULL};
    if (!egl->display || !eglInitialize(egl->display, NULL, NULL))
        return UNUSABLE(error, "the EGL driver does not start");
    // Only an initialised display tells its version, and so which functions there are.
    bool created = gladLoaderLoadEGL(egl->display) && create_context(egl);
    if (created && !(hardware_only && context_is_software()))
        return true;
    egl_finish(egl);
    eglTerminate(egl->display);
    return created ? only_software(error)
                   : UNUSABLE(error, "the driver has no OpenGL 3.3 core profile");
}

static bool open_any_display(Egl *egl, bool hardware_only, Error *error) {
    if (!gladLoaderLoadEGL(EGL_NO_DISPLAY))
        return UNUSABLE(error, "libEGL.so.1 cannot be loaded");
    // Opening a display replaces these flags with its own.
    bool platforms = GLAD_EGL_EXT_platform_base, surfaceless = GLAD_EGL_MESA_platform_surfaceless;
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (!platforms || !GLAD_EGL_EXT_device_base ||
        !eglQueryDevicesEXT(MOST_DEVICES, devices, &count))
        count = 0;
    // Merely starting a software rasteriser costs time and memory.
    if (hardware_only && count == 1 && device_is_software(devices[0]))
        return only_software(error);
    (void)UNUSABLE(error, "EGL has no driver that works without a display");
    for (int software = 0; software <= !hardware_only; software++)
        for (int i = 0; i < count; i++)
            if (device_is_software(devices[i]) == software &&
                open_display(egl, EGL_PLATFORM_DEVICE_EXT, devices[i], hardware_only, error))
                return true;
    return platforms && surfaceless &&
           open_display(egl, EGL_PLATFORM_SURFACELESS_MESA, NULL, hardware_only, error);
}

bool egl_init(Egl *egl, bool hardware_only, Error *error) {
    if (!open_any_display(egl, hardware_only, error))
        return false;
    if (debugging() && GLAD_GL_KHR_debug) {
        glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        glDebugMessageCallback(abort_on_error, NULL);
    }
    return true;
}

// The display stays initialised: unloading Mesa's driver orphans its globals, which look like
// leaks.
void egl_finish(Egl *egl) {
    eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (egl->context)
        eglDestroyContext(egl->display, egl->context);
    if (eglReleaseThread)
        eglReleaseThread();
}
