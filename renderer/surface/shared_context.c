#include "renderer/surface/shared_context.h"

#include "base/allocator.h"
#include "base/platform/thread.h"
#include "renderer/surface/gl_context.h"

#include <glad/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// Only the main thread can make a context, so those of the spare render threads are made ahead.
// One slide shows, one waits, and one is being drawn.
enum { CONTEXTS = 4, SHARED_TEXTURES = 3 };

struct SharedContexts {
    bool software, loaded;
    Lock lock;                      // for the rest
    GLFWwindow *contexts[CONTEXTS]; // each a window that never shows; NULL while it is taken
    SharedTexture *shared_textures[SHARED_TEXTURES];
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

SharedContexts *shared_create(GLFWwindow *window, bool software) {
    SharedContexts *shared = mem_zalloc(sizeof *shared);
    if (!shared)
        return NULL;
    shared->software = software;
    lock_init(&shared->lock);
    for (int i = 0; i < SHARED_TEXTURES; i++)
        shared->shared_textures[i] = mem_zalloc(sizeof(SharedTexture));
    for (int i = 0; i < CONTEXTS && (!i || shared->contexts[i - 1]); i++)
        shared->contexts[i] = create_context(window);
    if (shared->contexts[0])
        return shared;
    shared_destroy(shared);
    return NULL;
}

void shared_destroy(SharedContexts *shared) {
    for (int i = 0; i < CONTEXTS; i++)
        glfwDestroyWindow(shared->contexts[i]);
    for (int i = 0; i < SHARED_TEXTURES; i++)
        mem_release(shared->shared_textures[i]);
    lock_finish(&shared->lock);
    mem_release(shared);
}

bool shared_is_software(const SharedContexts *shared) {
    return shared->software;
}

// Swaps `context` for the first one held that is, or is not, NULL as it is not.
static GLFWwindow *exchange(SharedContexts *shared, GLFWwindow *context) {
    GLFWwindow *held = NULL;
    lock_acquire(&shared->lock);
    for (int i = 0; i < CONTEXTS; i++)
        if (!shared->contexts[i] != !context) {
            held = shared->contexts[i];
            shared->contexts[i] = context;
            break;
        }
    lock_release(&shared->lock);
    return held;
}

void *shared_take(SharedContexts *shared) {
    GLFWwindow *context = exchange(shared, NULL);
    if (!context)
        return NULL;
    glfwMakeContextCurrent(context);
    if (!shared->loaded)
        shared->loaded = gladLoadGL(glfwGetProcAddress) && GLAD_GL_VERSION_3_3;
    if (shared->loaded && glfwGetCurrentContext() == context)
        return context;
    shared_return(shared, context);
    return NULL;
}

void shared_return(SharedContexts *shared, void *context) {
    glfwMakeContextCurrent(NULL);
    exchange(shared, context);
}

SharedTexture *shared_shared_texture(SharedContexts *shared) {
    SharedTexture *shared_texture = NULL;
    lock_acquire(&shared->lock);
    for (int i = 0; i < SHARED_TEXTURES && !shared_texture; i++)
        if (shared->shared_textures[i] && !mem_shared(shared->shared_textures[i]))
            shared_texture = mem_retain(shared->shared_textures[i]);
    lock_release(&shared->lock);
    return shared_texture;
}
