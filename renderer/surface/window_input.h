// Turns a GLFW window's callbacks into a queue of input. It is the window's user pointer.
#pragma once

#include "base/platform/thread.h"
#include "renderer/surface/input.h"

#include <stddef.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

enum { MOST_INPUTS = 1024, MOST_KEYS_DOWN = 16 };

typedef struct WindowInput {
    GLFWwindow *glfw;
    void (*wake)(void *);
    void *context;
    double cursor[2];
    Input press; // it waits for the character that it types, if `pressing`
    int scancode;
    bool pressing;
    struct {
        int scancode;
        KeyName name; // empty in a free place
    } down[MOST_KEYS_DOWN];

    Lock lock; // for the rest
    Input queue[MOST_INPUTS];
    size_t first, count;
} WindowInput;

// These three are for the main thread. The input starts zeroed.
void window_input_init(WindowInput *input, GLFWwindow *glfw, void (*wake)(void *), void *context);
void window_input_finish(WindowInput *input);
// After GLFW has handed out its events.
void window_input_flush(WindowInput *input);
// From any thread.
bool window_input_next(WindowInput *input, Input *next);
