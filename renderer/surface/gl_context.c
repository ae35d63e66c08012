#include "renderer/surface/gl_context.h"

#include "base/dynamic_array.h"
#include "base/log.h"

#include <glad/gl.h>
#include <stdlib.h>
#include <string.h>

bool context_debugging(void) {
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

void context_prepare(void) {
    if (context_debugging() && GLAD_GL_KHR_debug) {
        glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        glDebugMessageCallback(abort_on_error, NULL);
    }
}

bool renderer_is_software(const char *renderer) {
    static const char *const NAMES[] = {"llvmpipe",    "softpipe", "LLVMPIPE",    "SWR",
                                        "SwiftShader", "Software", "Basic Render"};
    for (size_t i = 0; renderer && i < COUNT_OF(NAMES); i++)
        if (strstr(renderer, NAMES[i]))
            return true;
    return false;
}

bool context_is_software(void) {
    return renderer_is_software((const char *)glGetString(GL_RENDERER));
}

bool context_lost(void) {
    return GLAD_GL_ARB_robustness && glGetGraphicsResetStatusARB() != GL_NO_ERROR;
}
