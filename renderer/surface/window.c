#include "renderer/surface/window.h"

#include "base/list.h"
#include "base/platform/clock.h"
#include "base/vector.h"
#include "renderer/surface/window_input.h"

#include <stdio.h>
#include <stdlib.h>

// OpenGL 1.1 is enough to show a picture, and works on any display, one forwarded by SSH included.
enum { GL_COLOR_BUFFER_BIT = 0x4000, GL_RGBA = 0x1908, GL_UNSIGNED_BYTE = 0x1401 };
typedef struct Gl {
    void (*Viewport)(int, int, int, int);
    void (*Clear)(unsigned);
    void (*RasterPos2f)(float, float);
    void (*PixelZoom)(float, float);
    void (*DrawPixels)(int, int, unsigned, unsigned, const void *);
} Gl;

struct Window {
    GLFWwindow *glfw;
    Gl gl;
    void (*wake)(void *);
    void *context;
    Image shown;
    bool damaged;
    WindowInput input;
    int windowed[4]; // its place and size before it went full screen

    Lock lock; // for the rest
    Condition changed;
    WindowState state;
    Image next;
    char title[256];
    bool retitle, toggle, stopping, stopped;
};

static void on_change(GLFWwindow *glfw) {
    Window *window = CONTAINER(glfwGetWindowUserPointer(glfw), Window, input);
    int width, height;
    float density;
    glfwGetFramebufferSize(glfw, &width, &height);
    glfwGetWindowContentScale(glfw, &density, NULL);
    window->damaged = true;
    lock_acquire(&window->lock);
    if (width > 0 && height > 0) { // a minimised window may have no size
        window->state.width = width;
        window->state.height = height;
    }
    window->state.density = CLAMP(density, 1, 4);
    window->state.closed = glfwWindowShouldClose(glfw);
    lock_release(&window->lock);
    window->wake(window->context);
}

static void on_resize(GLFWwindow *glfw, int width, int height) {
    (void)width, (void)height;
    on_change(glfw);
}

static bool load_gl(Gl *gl) {
#define LOAD(name) (gl->name = (__typeof__(gl->name))glfwGetProcAddress("gl" #name))
    return LOAD(Viewport) && LOAD(Clear) && LOAD(RasterPos2f) && LOAD(PixelZoom) &&
           LOAD(DrawPixels);
}

static GLFWwindow *create_glfw_window(int width, int height, Gl *gl) {
    if (!glfwInit())
        return NULL;
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_ALPHA_BITS, 0);
    GLFWwindow *glfw = glfwCreateWindow(width, height, "spritecast", NULL, NULL);
    if (glfw)
        glfwMakeContextCurrent(glfw);
    return glfw && load_gl(gl) ? glfw : NULL;
}

Window *window_open(int width, int height, void (*wake)(void *), void *context, Error *error) {
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY"), *cause = NULL;
    if (!(x11 && *x11) && !(wayland && *wayland)) {
        error_set(error, ERROR_UNSUPPORTED, "there is no display");
        return NULL;
    }
    Window *window = mem_zalloc(sizeof *window);
    GLFWwindow *glfw = window ? create_glfw_window(width, height, &window->gl) : NULL;
    if (!glfw) {
        glfwGetError(&cause);
        error_set(error, ERROR_UNSUPPORTED, "no window opens on the display (%s)",
                  text_show(text_of(cause ? cause : "no memory or no OpenGL")).text);
        glfwTerminate();
        mem_release(window);
        return NULL;
    }
    window->glfw = glfw;
    window->wake = wake;
    window->context = context;
    window->state = (WindowState){.width = width, .height = height, .ready = true};
    lock_init(&window->lock);
    condition_init(&window->changed);
    glfwSwapInterval(1);
    window_input_init(&window->input, glfw, wake, context);
    glfwSetFramebufferSizeCallback(glfw, on_resize);
    glfwSetWindowRefreshCallback(glfw, on_change);
    glfwSetWindowCloseCallback(glfw, on_change);
    on_change(glfw);
    return window;
}

static void present(Window *window) {
    const Image *image = &window->shown;
    int width, height;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    window->gl.Viewport(0, 0, width, height);
    if (image->pixels) {
        window->gl.RasterPos2f(-1, 1);
        window->gl.PixelZoom((float)width / (float)image->width,
                             -(float)height / (float)image->height);
        window->gl.DrawPixels(image->width, image->height, GL_RGBA, GL_UNSIGNED_BYTE,
                              image->pixels);
    } else {
        window->gl.Clear(GL_COLOR_BUFFER_BIT);
    }
    window->damaged = false;
    glfwSwapBuffers(window->glfw);
}

static void toggle_full_screen(Window *window) {
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    int *place = window->windowed;
    if (glfwGetWindowMonitor(window->glfw)) {
        glfwSetWindowMonitor(window->glfw, NULL, place[0], place[1], place[2], place[3],
                             GLFW_DONT_CARE);
    } else if (mode) {
        glfwGetWindowPos(window->glfw, &place[0], &place[1]);
        glfwGetWindowSize(window->glfw, &place[2], &place[3]);
        glfwSetWindowMonitor(window->glfw, monitor, 0, 0, mode->width, mode->height,
                             GLFW_DONT_CARE);
    }
}

// GLFW has no callback for a window that is taken off the screen, so it is asked.
static void notice_hiding(Window *window) {
    bool hidden = glfwGetWindowAttrib(window->glfw, GLFW_ICONIFIED) ||
                  !glfwGetWindowAttrib(window->glfw, GLFW_VISIBLE);
    lock_acquire(&window->lock);
    bool changed = hidden != window->state.hidden;
    window->state.hidden = hidden;
    lock_release(&window->lock);
    if (changed)
        window->wake(window->context);
}

// A swap or a change of title can eat a posted wake-up, so it waits only after finding no work.
void window_run(Window *window) {
    for (bool stopping = false; !stopping;) {
        char title[sizeof window->title];
        notice_hiding(window);
        lock_acquire(&window->lock);
        Image next = window->next;
        bool retitle = window->retitle, toggle = window->toggle;
        stopping = window->stopping;
        memcpy(title, window->title, sizeof title);
        window->next = (Image){0};
        window->retitle = window->toggle = false;
        window->state.ready = true;
        lock_release(&window->lock);
        if (next.pixels) {
            window->wake(window->context);
            image_finish(&window->shown);
            window->shown = next;
            window->damaged = true;
        }
        if (retitle)
            glfwSetWindowTitle(window->glfw, title);
        if (toggle)
            toggle_full_screen(window);
        if (window->damaged && !stopping) {
            present(window);
            glfwPollEvents();
        } else if (!retitle && !toggle && !stopping) {
            glfwWaitEvents();
        }
        window_input_flush(&window->input);
    }
    lock_acquire(&window->lock);
    window->stopped = true;
    condition_wake_one(&window->changed);
    lock_release(&window->lock);
}

void window_close(Window *window) {
    glfwTerminate();
    image_finish(&window->shown);
    image_finish(&window->next);
    window_input_finish(&window->input);
    condition_finish(&window->changed);
    lock_finish(&window->lock);
    mem_release(window);
}

static void set_flag(Window *window, bool *flag) {
    lock_acquire(&window->lock);
    *flag = true;
    lock_release(&window->lock);
    glfwPostEmptyEvent();
}

bool window_stop(Window *window, double patience) {
    double deadline = seconds_now() + patience;
    set_flag(window, &window->stopping);
    lock_acquire(&window->lock);
    while (!window->stopped && seconds_now() < deadline)
        condition_wait_for(&window->changed, &window->lock, MAX(deadline - seconds_now(), 0));
    bool stopped = window->stopped;
    lock_release(&window->lock);
    return stopped;
}

void window_toggle_full_screen(Window *window) {
    set_flag(window, &window->toggle);
}

WindowState window_state(Window *window) {
    lock_acquire(&window->lock);
    WindowState state = window->state;
    lock_release(&window->lock);
    return state;
}

bool window_next_input(Window *window, Input *input) {
    return window_input_next(&window->input, input);
}

void window_show(Window *window, const Image *image, const char *title) {
    lock_acquire(&window->lock);
    image_finish(&window->next);
    window->next = (Image){
        .width = image->width, .height = image->height, .pixels = mem_retain(image->pixels)};
    window->state.ready = false;
    window->retitle |= strcmp(title, window->title) != 0;
    snprintf(window->title, sizeof window->title, "%s", title);
    lock_release(&window->lock);
    glfwPostEmptyEvent();
}
