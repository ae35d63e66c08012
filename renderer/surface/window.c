#include "renderer/surface/window.h"

#include "base/vector.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <pthread.h>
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

enum { QUEUE_SIZE = 1024 };

struct Window {
    GLFWwindow *glfw;
    Gl gl;
    void (*wake)(void *);
    void *context;
    Image shown;
    bool damaged;
    double cursor[2];
    int windowed[4]; // its place and size before it went full screen

    pthread_mutex_t lock; // for the rest
    WindowState state;
    Input queue[QUEUE_SIZE];
    size_t first, count;
    Image next;
    char title[256];
    bool retitle, toggle, stopping;
};

static const struct {
    int key;
    const char *name;
} KEY_NAMES[] = {
    {GLFW_KEY_SPACE, "space"},   {GLFW_KEY_ENTER, "enter"},    {GLFW_KEY_KP_ENTER, "enter"},
    {GLFW_KEY_ESCAPE, "escape"}, {GLFW_KEY_TAB, "tab"},        {GLFW_KEY_BACKSPACE, "backspace"},
    {GLFW_KEY_DELETE, "delete"}, {GLFW_KEY_LEFT, "left"},      {GLFW_KEY_RIGHT, "right"},
    {GLFW_KEY_UP, "up"},         {GLFW_KEY_DOWN, "down"},      {GLFW_KEY_HOME, "home"},
    {GLFW_KEY_END, "end"},       {GLFW_KEY_PAGE_UP, "pageup"}, {GLFW_KEY_PAGE_DOWN, "pagedown"},
};

static void report(GLFWwindow *glfw, Input input) {
    Window *window = glfwGetWindowUserPointer(glfw);
    int width, height; // the cursor is in screen units
    glfwGetWindowSize(glfw, &width, &height);
    pthread_mutex_lock(&window->lock);
    input.width = window->state.width;
    input.height = window->state.height;
    input.x = window->cursor[0] * input.width / MAX(width, 1);
    input.y = window->cursor[1] * input.height / MAX(height, 1);
    if (window->count && input.type == INPUT_MOVE &&
        window->queue[(window->first + window->count - 1) % QUEUE_SIZE].type == INPUT_MOVE)
        window->count--;
    if (window->count < QUEUE_SIZE)
        window->queue[(window->first + window->count++) % QUEUE_SIZE] = input;
    pthread_mutex_unlock(&window->lock);
    window->wake(window->context);
}

static void on_cursor(GLFWwindow *glfw, double x, double y) {
    Window *window = glfwGetWindowUserPointer(glfw);
    window->cursor[0] = x;
    window->cursor[1] = y;
    report(glfw, (Input){.type = INPUT_MOVE});
}

static void on_enter(GLFWwindow *glfw, int entered) {
    if (!entered)
        report(glfw, (Input){.type = INPUT_LEAVE});
}

// GLFW's first four modifier bits are the protocol's.
static void on_button(GLFWwindow *glfw, int button, int action, int modifiers) {
    static const Button BUTTONS[] = {BUTTON_LEFT, BUTTON_RIGHT, BUTTON_MIDDLE};
    if (button < (int)COUNT_OF(BUTTONS))
        report(glfw, (Input){.type = action == GLFW_PRESS ? INPUT_DOWN : INPUT_UP,
                             .button = BUTTONS[button],
                             .modifiers = modifiers & 15});
}

static void on_scroll(GLFWwindow *glfw, double across, double along) {
    (void)across;
    report(glfw, (Input){.type = INPUT_WHEEL, .delta = along});
}

static void on_key(GLFWwindow *glfw, int key, int scancode, int action, int modifiers) {
    Input input = {.type = INPUT_PRESS, .modifiers = modifiers & 15};
    const char *name = glfwGetKeyName(key, scancode); // printable keys, in the person's layout
    for (size_t i = 0; i < COUNT_OF(KEY_NAMES); i++)
        name = KEY_NAMES[i].key == key ? KEY_NAMES[i].name : name;
    if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12)
        snprintf(input.key, sizeof input.key, "f%d", key - GLFW_KEY_F1 + 1);
    else if (name)
        snprintf(input.key, sizeof input.key, "%s",
                 !strcmp(name, "/") && modifiers & GLFW_MOD_SHIFT ? "?" : name);
    if (action != GLFW_RELEASE && *input.key)
        report(glfw, input);
}

static void on_change(GLFWwindow *glfw) {
    Window *window = glfwGetWindowUserPointer(glfw);
    int width, height;
    float density;
    glfwGetFramebufferSize(glfw, &width, &height);
    glfwGetWindowContentScale(glfw, &density, NULL);
    window->damaged = true;
    pthread_mutex_lock(&window->lock);
    if (width > 0 && height > 0) { // a minimised window may have no size
        window->state.width = width;
        window->state.height = height;
    }
    window->state.density = CLAMP(density, 1, 4);
    window->state.closed = glfwWindowShouldClose(glfw);
    pthread_mutex_unlock(&window->lock);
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
    pthread_mutex_init(&window->lock, NULL);
    glfwSwapInterval(1);
    glfwSetWindowUserPointer(glfw, window);
    glfwSetCursorPosCallback(glfw, on_cursor);
    glfwSetCursorEnterCallback(glfw, on_enter);
    glfwSetMouseButtonCallback(glfw, on_button);
    glfwSetScrollCallback(glfw, on_scroll);
    glfwSetKeyCallback(glfw, on_key);
    glfwSetFramebufferSizeCallback(glfw, on_resize);
    glfwSetWindowRefreshCallback(glfw, on_change);
    glfwSetWindowCloseCallback(glfw, on_change);
    glfwGetCursorPos(glfw, &window->cursor[0], &window->cursor[1]);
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

// A swap or a change of title can eat a posted wake-up, so it waits only after finding no work.
void window_run(Window *window) {
    for (bool stopping = false; !stopping;) {
        char title[sizeof window->title];
        pthread_mutex_lock(&window->lock);
        Image next = window->next;
        bool retitle = window->retitle, toggle = window->toggle;
        stopping = window->stopping;
        memcpy(title, window->title, sizeof title);
        window->next = (Image){0};
        window->retitle = window->toggle = false;
        window->state.ready = true;
        pthread_mutex_unlock(&window->lock);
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
    }
}

void window_close(Window *window) {
    glfwTerminate();
    image_finish(&window->shown);
    image_finish(&window->next);
    pthread_mutex_destroy(&window->lock);
    mem_release(window);
}

static void set_flag(Window *window, bool *flag) {
    pthread_mutex_lock(&window->lock);
    *flag = true;
    pthread_mutex_unlock(&window->lock);
    glfwPostEmptyEvent();
}

void window_stop(Window *window) {
    set_flag(window, &window->stopping);
}

void window_toggle_full_screen(Window *window) {
    set_flag(window, &window->toggle);
}

WindowState window_state(Window *window) {
    pthread_mutex_lock(&window->lock);
    WindowState state = window->state;
    pthread_mutex_unlock(&window->lock);
    return state;
}

bool window_next_input(Window *window, Input *input) {
    pthread_mutex_lock(&window->lock);
    bool any = window->count;
    if (any) {
        *input = window->queue[window->first];
        window->first = (window->first + 1) % QUEUE_SIZE;
        window->count--;
    }
    pthread_mutex_unlock(&window->lock);
    return any;
}

void window_show(Window *window, const Image *image, const char *title) {
    pthread_mutex_lock(&window->lock);
    image_finish(&window->next);
    window->next = (Image){
        .width = image->width, .height = image->height, .pixels = mem_retain(image->pixels)};
    window->state.ready = false;
    window->retitle |= strcmp(title, window->title) != 0;
    snprintf(window->title, sizeof window->title, "%s", title);
    pthread_mutex_unlock(&window->lock);
    glfwPostEmptyEvent();
}
