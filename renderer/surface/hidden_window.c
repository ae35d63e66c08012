#include "renderer/surface/offscreen.h"

#include "base/log.h"
#include "base/platform/clock.h"
#include "renderer/surface/gl_context.h"
#include "renderer/surface/shared_context.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#define POLL_SECONDS 0.1

static SharedContext *context; // it lasts as long as the process

void offscreen_prepare(void) {
    glfwInitHint(GLFW_COCOA_MENUBAR, GLFW_FALSE);
    if (glfwInit())
        context = shared_context_create(NULL, false);
}

// A program that writes to every window would otherwise wait for this one.
void offscreen_poll(void) {
    static double last;
    if (context && seconds_now() > last + POLL_SECONDS) {
        glfwPollEvents();
        last = seconds_now();
    }
}

bool offscreen_init(bool hardware_only, int gpu, Error *error) {
    if (gpu >= 0)
        log_line("--gpu %d: this system chooses the GPU itself", gpu);
    if (!context || !shared_context_bind(context))
        return FAIL(error, ERROR_UNSUPPORTED,
                    "no usable OpenGL: the driver gives no OpenGL 3.3 core context");
    if (!(hardware_only && context_is_software()))
        return true;
    offscreen_finish();
    return FAIL(error, ERROR_UNSUPPORTED, "it is faster than the software OpenGL here");
}

void offscreen_finish(void) {
    shared_context_unbind();
}
