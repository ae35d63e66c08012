#include "renderer/surface/shared.h"

#include "base/memory.h"
#include "base/platform/thread.h"
#include "renderer/surface/context.h"

#include <glad/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// Only the main thread can make a context, so those of the spare render threads are made ahead.
// One slide shows, one waits, and one is being drawn.
enum { CONTEXTS = 4, SLIDES = 3 };

struct Shared {
    bool software, loaded;
    Lock lock;                      // for the rest
    GLFWwindow *contexts[CONTEXTS]; // each a window that never shows; NULL while it is taken
    Slide *slides[SLIDES];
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

Shared *shared_create(GLFWwindow *window, bool software) {
    Shared *shared = mem_zalloc(sizeof *shared);
    if (!shared)
        return NULL;
    shared->software = software;
    lock_init(&shared->lock);
    for (int i = 0; i < SLIDES; i++)
        shared->slides[i] = mem_zalloc(sizeof(Slide));
    for (int i = 0; i < CONTEXTS && (!i || shared->contexts[i - 1]); i++)
        shared->contexts[i] = create_context(window);
    if (shared->contexts[0])
        return shared;
    shared_destroy(shared);
    return NULL;
}

void shared_destroy(Shared *shared) {
    for (int i = 0; i < CONTEXTS; i++)
        glfwDestroyWindow(shared->contexts[i]);
    for (int i = 0; i < SLIDES; i++)
        mem_release(shared->slides[i]);
    lock_finish(&shared->lock);
    mem_release(shared);
}

bool shared_is_software(const Shared *shared) {
    return shared->software;
}

// Swaps `context` for the first one held that is, or is not, NULL as it is not.
static GLFWwindow *exchange(Shared *shared, GLFWwindow *context) {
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

void *shared_take(Shared *shared) {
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

void shared_return(Shared *shared, void *context) {
    glfwMakeContextCurrent(NULL);
    exchange(shared, context);
}

Slide *shared_slide(Shared *shared) {
    Slide *slide = NULL;
    lock_acquire(&shared->lock);
    for (int i = 0; i < SLIDES && !slide; i++)
        if (shared->slides[i] && !mem_shared(shared->slides[i]))
            slide = mem_retain(shared->slides[i]);
    lock_release(&shared->lock);
    return slide;
}
