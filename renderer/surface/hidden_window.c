#include "renderer/surface/offscreen.h"

#include "base/log.h"
#include "base/platform/clock.h"
#include "renderer/surface/gl_context.h"
#include "renderer/surface/shared_context.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#define POLL_SECONDS 0.1

static SharedContexts *contexts; // they last as long as the process

void offscreen_prepare(void) {
    glfwInitHint(GLFW_COCOA_MENUBAR, GLFW_FALSE);
    if (glfwInit())
        contexts = shared_create(NULL, false);
}

// A program that writes to every window would otherwise wait for these.
void offscreen_poll(void) {
    static double last;
    if (contexts && seconds_now() > last + POLL_SECONDS) {
        glfwPollEvents();
        last = seconds_now();
    }
}

bool offscreen_init(Offscreen *offscreen, bool hardware_only, int gpu, Error *error) {
    if (gpu >= 0)
        log_line("--gpu %d: this system chooses the GPU itself", gpu);
    offscreen->context = contexts ? shared_take(contexts) : NULL;
    if (!offscreen->context)
        return FAIL(error, ERROR_UNSUPPORTED,
                    "no usable OpenGL: the driver gives no OpenGL 3.3 core context");
    if (!(hardware_only && context_is_software()))
        return true;
    offscreen_finish(offscreen);
    return FAIL(error, ERROR_UNSUPPORTED, "it is faster than the software OpenGL here");
}

void offscreen_finish(Offscreen *offscreen) {
    shared_return(contexts, offscreen->context);
}
