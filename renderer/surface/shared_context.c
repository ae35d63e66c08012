#include "renderer/surface/shared_context.h"

#include "base/allocator.h"
#include "renderer/surface/gl_context.h"

#include <glad/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// Triple buffering: one texture shows, one waits, and one is being drawn.
enum { SHARED_TEXTURES = 3 };

struct SharedContext {
    bool software;
    GLFWwindow *context; // a window that never shows
    SharedTexture *textures[SHARED_TEXTURES];
};

// Some drivers give exactly the version that is asked for.
static GLFWwindow *create_context(GLFWwindow *window) {
    GLFWwindow *context = NULL;
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
#ifdef __APPLE__
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
#endif
    glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, context_debugging());
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    for (int major = 4; major >= 3 && !context; major--) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, major);
        context = glfwCreateWindow(1, 1, "", NULL, window);
    }
    return context;
}

SharedContext *shared_context_create(GLFWwindow *window, bool software) {
    SharedContext *shared = mem_zalloc(sizeof *shared);
    if (!shared)
        return NULL;
    shared->software = software;
    for (int i = 0; i < SHARED_TEXTURES; i++)
        shared->textures[i] = mem_zalloc(sizeof(SharedTexture));
    shared->context = create_context(window);
    if (shared->context)
        return shared;
    shared_context_destroy(shared);
    return NULL;
}

void shared_context_destroy(SharedContext *shared) {
    glfwDestroyWindow(shared->context);
    for (int i = 0; i < SHARED_TEXTURES; i++)
        mem_release(shared->textures[i]);
    mem_release(shared);
}

bool shared_context_is_software(const SharedContext *shared) {
    return shared->software;
}

bool shared_context_bind(const SharedContext *shared) {
    glfwMakeContextCurrent(shared->context);
    if (glfwGetCurrentContext() == shared->context && gladLoadGL(glfwGetProcAddress) &&
        GLAD_GL_VERSION_3_3)
        return true;
    shared_context_unbind();
    return false;
}

void shared_context_unbind(void) {
    glfwMakeContextCurrent(NULL);
}

SharedTexture *shared_context_free_texture(const SharedContext *shared) {
    for (int i = 0; i < SHARED_TEXTURES; i++)
        if (shared->textures[i] && !mem_shared(shared->textures[i]))
            return mem_retain(shared->textures[i]);
    return NULL;
}
