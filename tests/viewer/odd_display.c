// Preloaded into the server, this makes Xvfb act like displays that a test cannot have.
//   ODD_DENSE: a screen unit is two pixels.
//   ODD_GATE:  a swap waits while the file of this name exists, and appends a byte to it.
//   ODD_SLOW:  a swap takes a tenth of a second.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static GLFWcursorposfun on_cursor;

static int density(void) {
    return getenv("ODD_DENSE") ? 2 : 1;
}

void glfwGetWindowSize(GLFWwindow *window, int *width, int *height) {
    REAL(glfwGetWindowSize)(window, width, height);
    *width /= density();
    *height /= density();
}

void glfwGetWindowContentScale(GLFWwindow *window, float *xscale, float *yscale) {
    (void)window;
    if (xscale)
        *xscale = (float)density();
    if (yscale)
        *yscale = (float)density();
}

static void scale_cursor(GLFWwindow *window, double x, double y) {
    on_cursor(window, x / density(), y / density());
}

GLFWcursorposfun glfwSetCursorPosCallback(GLFWwindow *window, GLFWcursorposfun callback) {
    on_cursor = callback;
    return REAL(glfwSetCursorPosCallback)(window, scale_cursor);
}

void glfwSwapBuffers(GLFWwindow *window) {
    const char *gate = getenv("ODD_GATE");
    for (int file; gate && (file = open(gate, O_WRONLY | O_APPEND)) >= 0; close(file))
        if (write(file, ".", 1) == 1)
            usleep(10000);
    if (getenv("ODD_SLOW"))
        usleep(100000);
    REAL(glfwSwapBuffers)(window);
}
