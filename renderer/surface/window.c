#include "renderer/surface/window.h"

#include "base/dynamic_array.h"
#include "base/linked_list.h"
#include "base/log.h"
#include "base/platform/clock.h"
#include "renderer/surface/present.h"
#include "renderer/surface/window_input.h"

#include <stdio.h>
#include <stdlib.h>

// A picture for the window. The image lies over the texture, if there is one.
typedef struct SwapImage {
    Image image;
    SharedTexture *shared_texture;
} SwapImage;

struct Window {
    GLFWwindow *glfw;
    Presenter *presenter;
    SharedContext *shared; // or NULL
    void (*wake)(void *);
    void *context;
    SwapImage shown; // the swap thread's
    WindowInput input;
    int windowed[4]; // its place and size before it went full screen

    Lock lock; // for the rest
    Condition changed;
    WindowState state;
    SwapImage next;
    char title[256];
    const char *copied; // for the clipboard, or NULL
    bool damaged, retitle, toggle, stopping, stopped;
};

static void on_change(GLFWwindow *glfw) {
    Window *window = CONTAINER(glfwGetWindowUserPointer(glfw), Window, input);
    int width, height;
    float density;
    glfwGetFramebufferSize(glfw, &width, &height);
    glfwGetWindowContentScale(glfw, &density, NULL);
    lock_acquire(&window->lock);
    window->damaged = true;
    condition_wake_all(&window->changed);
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

static GLFWwindow *create_glfw_window(int width, int height, Presenter **presenter) {
    if (!glfwInit())
        return NULL;
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_ALPHA_BITS, 0);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
    GLFWwindow *glfw = glfwCreateWindow(width, height, "spritecast", NULL, NULL);
    if (!glfw)
        return NULL;
    glfwMakeContextCurrent(glfw);
    *presenter = presenter_create();
    return *presenter ? glfw : NULL;
}

static bool has_display(void) {
#if defined _WIN32 || defined __APPLE__
    return true;
#else
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
#endif
}

Window *window_open(int width, int height, void (*wake)(void *), void *context, Error *error) {
    const char *cause = NULL;
    if (!has_display()) {
        error_set(error, ERROR_UNSUPPORTED, "there is no display");
        return NULL;
    }
    Window *window = mem_zalloc(sizeof *window);
    GLFWwindow *glfw = window ? create_glfw_window(width, height, &window->presenter) : NULL;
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
    window_input_init(&window->input, glfw, wake, context);
    glfwSetFramebufferSizeCallback(glfw, on_resize);
    glfwSetWindowRefreshCallback(glfw, on_change);
    glfwSetWindowCloseCallback(glfw, on_change);
    on_change(glfw);
    return window;
}

SharedContext *window_share(Window *window, bool hardware_only) {
    bool software = presenter_is_software(window->presenter);
    if (!(software && hardware_only))
        window->shared = shared_context_create(window->glfw, software);
    return window->shared;
}

static void swap_image_finish(SwapImage *picture) {
    image_finish(&picture->image);
    mem_release(picture->shared_texture);
    picture->shared_texture = NULL;
}

// A texture that is released may be drawn into at once.
static void replace_shown(Window *window, SwapImage next) {
    if (window->shown.shared_texture)
        presenter_wait(window->presenter);
    swap_image_finish(&window->shown);
    window->shown = next;
}

// It has a thread of its own, because on Windows and macOS GLFW's event calls do not return while
// the window is being moved or resized.
static void run_swaps(void *context) {
    Window *window = context;
    glfwMakeContextCurrent(window->glfw);
    glfwSwapInterval(1);
    lock_acquire(&window->lock);
    while (!window->stopping) {
        if (!window->damaged) {
            condition_wait(&window->changed, &window->lock);
            continue;
        }
        const SwapImage next = window->next;
        const WindowState state = window->state;
        window->next = (SwapImage){0};
        window->damaged = false;
        window->state.ready = true;
        lock_release(&window->lock);
        if (next.image.pixels) {
            window->wake(window->context);
            replace_shown(window, next);
        }
        presenter_draw(window->presenter, window->shown.shared_texture, &window->shown.image,
                       state.width, state.height);
        glfwSwapBuffers(window->glfw);
        glfwPostEmptyEvent(); // on X11 a swap may queue events, and the main thread not be woken
        lock_acquire(&window->lock);
    }
    lock_release(&window->lock);
    glfwMakeContextCurrent(NULL);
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

// A change of title can eat a posted wake-up, so it waits only after finding no work.
static void run_events(Window *window) {
    for (bool stopping = false; !stopping;) {
        char title[sizeof window->title];
        notice_hiding(window);
        lock_acquire(&window->lock);
        bool retitle = window->retitle, toggle = window->toggle;
        stopping = window->stopping;
        memcpy(title, window->title, sizeof title);
        window->retitle = window->toggle = false;
        const char *copied = window->copied;
        window->copied = NULL;
        lock_release(&window->lock);
        if (copied)
            glfwSetClipboardString(window->glfw, copied);
        mem_release(copied);
        if (retitle)
            glfwSetWindowTitle(window->glfw, title);
        if (toggle)
            toggle_full_screen(window);
        if (retitle || toggle || copied)
            glfwPollEvents();
        else if (!stopping)
            glfwWaitEvents();
        window_input_flush(&window->input);
    }
}

void window_run(Window *window) {
    Thread swaps;
    glfwMakeContextCurrent(NULL);
    const bool started = thread_start(&swaps, run_swaps, window);
    if (!started) {
        log_line("cannot start the window's thread");
        glfwSetWindowShouldClose(window->glfw, GLFW_TRUE);
        on_change(window->glfw);
    }
    run_events(window);
    if (started)
        thread_join(&swaps);
    lock_acquire(&window->lock);
    window->stopped = true;
    condition_wake_all(&window->changed);
    lock_release(&window->lock);
}

void window_close(Window *window) {
    if (window->shared)
        shared_context_destroy(window->shared);
    glfwTerminate();
    swap_image_finish(&window->shown);
    swap_image_finish(&window->next);
    mem_release(window->presenter);
    window_input_finish(&window->input);
    condition_finish(&window->changed);
    lock_finish(&window->lock);
    mem_release(window);
}

static void set_flag(Window *window, bool *flag) {
    lock_acquire(&window->lock);
    *flag = true;
    condition_wake_all(&window->changed);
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

void window_show(Window *window, const Image *image, const SharedTexture *shared_texture,
                 const char *title) {
    lock_acquire(&window->lock);
    swap_image_finish(&window->next);
    window->next.image = (Image){
        .width = image->width, .height = image->height, .pixels = mem_retain(image->pixels)};
    window->next.shared_texture = mem_retain(shared_texture);
    window->state.ready = false;
    window->damaged = true;
    condition_wake_all(&window->changed);
    window->retitle |= strcmp(title, window->title) != 0;
    snprintf(window->title, sizeof window->title, "%s", title);
    lock_release(&window->lock);
    glfwPostEmptyEvent();
}

void window_copy(Window *window, const char *text) {
    lock_acquire(&window->lock);
    mem_release(window->copied);
    window->copied = mem_retain(text);
    lock_release(&window->lock);
    glfwPostEmptyEvent();
}
