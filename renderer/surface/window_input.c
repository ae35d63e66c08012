#include "renderer/surface/window_input.h"

#include "base/dynamic_array.h"

#include <stdio.h>
#include <string.h>
#include <wctype.h>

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

static unsigned modifiers_of(int bits) {
    return (bits & GLFW_MOD_SHIFT ? MODIFIER_SHIFT : 0) |
           (bits & GLFW_MOD_CONTROL ? MODIFIER_CTRL : 0) |
           (bits & GLFW_MOD_ALT ? MODIFIER_ALT : 0) | (bits & GLFW_MOD_SUPER ? MODIFIER_SUPER : 0);
}

static void enqueue(WindowInput *self, Input input) {
    int width, height; // the cursor is in screen units
    glfwGetWindowSize(self->glfw, &width, &height);
    glfwGetFramebufferSize(self->glfw, &input.width, &input.height);
    input.width = MAX(input.width, 1);
    input.height = MAX(input.height, 1);
    input.x = self->cursor[0] * input.width / MAX(width, 1);
    input.y = self->cursor[1] * input.height / MAX(height, 1);
    lock_acquire(&self->lock);
    if (self->count && input.type == POINTER_MOVE &&
        self->queue[(self->first + self->count - 1) % MOST_INPUTS].type == POINTER_MOVE)
        self->count--;
    if (self->count < MOST_INPUTS)
        self->queue[(self->first + self->count++) % MOST_INPUTS] = input;
    lock_release(&self->lock);
    self->wake(self->context);
}

// The name that a key went down with: it keeps that until it comes up, whatever Shift does.
static KeyName *name_while_down(WindowInput *self, int scancode) {
    for (int i = 0; i < MOST_KEYS_DOWN; i++)
        if (*self->down[i].name.text && self->down[i].scancode == scancode)
            return &self->down[i].name;
    return NULL;
}

void window_input_flush(WindowInput *input) {
    if (!input->pressing)
        return;
    input->pressing = false;
    const KeyName *held = name_while_down(input, input->scancode);
    if (held)
        input->press.key = *held;
    for (int i = 0; !held && i < MOST_KEYS_DOWN; i++)
        if (!*input->down[i].name.text) {
            input->down[i].scancode = input->scancode;
            input->down[i].name = input->press.key;
            break;
        }
    if (*input->press.key.text)
        enqueue(input, input->press);
}

static WindowInput *begin_event(GLFWwindow *glfw) {
    WindowInput *self = glfwGetWindowUserPointer(glfw);
    window_input_flush(self);
    return self;
}

static void on_cursor(GLFWwindow *glfw, double x, double y) {
    WindowInput *self = begin_event(glfw);
    self->cursor[0] = x;
    self->cursor[1] = y;
    enqueue(self, (Input){.type = POINTER_MOVE});
}

static void on_enter(GLFWwindow *glfw, int entered) {
    if (!entered)
        enqueue(begin_event(glfw), (Input){.type = POINTER_EXIT});
}

// GLFW goes on to release every button, which must make no click.
static void on_focus(GLFWwindow *glfw, int focused) {
    if (!focused)
        enqueue(begin_event(glfw), (Input){.type = POINTER_CANCEL});
}

static void on_button(GLFWwindow *glfw, int button, int action, int modifiers) {
    static const Button BUTTONS[] = {[GLFW_MOUSE_BUTTON_LEFT] = BUTTON_LEFT,
                                     [GLFW_MOUSE_BUTTON_RIGHT] = BUTTON_RIGHT,
                                     [GLFW_MOUSE_BUTTON_MIDDLE] = BUTTON_MIDDLE};
    if (button < (int)COUNT_OF(BUTTONS))
        enqueue(begin_event(glfw), (Input){.type = action == GLFW_PRESS ? POINTER_DOWN : POINTER_UP,
                                           .button = BUTTONS[button],
                                           .modifiers = modifiers_of(modifiers)});
}

static void on_scroll(GLFWwindow *glfw, double across, double along) {
    // Some systems turn the wheel sideways while Shift is down.
    const bool shift =
        glfwGetKey(glfw, GLFW_KEY_LEFT_SHIFT) || glfwGetKey(glfw, GLFW_KEY_RIGHT_SHIFT);
    const bool alt = glfwGetKey(glfw, GLFW_KEY_LEFT_ALT) || glfwGetKey(glfw, GLFW_KEY_RIGHT_ALT);
    enqueue(begin_event(glfw),
            (Input){.type = POINTER_WHEEL,
                    .delta = shift && along == 0 ? across : along,
                    .modifiers = (shift ? MODIFIER_SHIFT : 0) | (alt ? MODIFIER_ALT : 0)});
}

// For a key that types nothing, as most do with Ctrl: its own name, or its unshifted symbol.
static KeyName name_of_key(int key, int scancode) {
    KeyName result = {""};
    const char *name = glfwGetKeyName(key, scancode);
    for (size_t i = 0; i < COUNT_OF(KEY_NAMES); i++)
        name = KEY_NAMES[i].key == key ? KEY_NAMES[i].name : name;
    if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12)
        snprintf(result.text, sizeof result.text, "f%d", key - GLFW_KEY_F1 + 1);
    else if (name)
        snprintf(result.text, sizeof result.text, "%s", name);
    return result;
}

static void on_key(GLFWwindow *glfw, int key, int scancode, int action, int modifiers) {
    WindowInput *self = begin_event(glfw);
    Input input = {.type = action == GLFW_RELEASE ? KEYBOARD_UP : KEYBOARD_DOWN,
                   .modifiers = modifiers_of(modifiers),
                   .repeat = action == GLFW_REPEAT};
    KeyName *held = name_while_down(self, scancode);
    if (action != GLFW_RELEASE) {
        input.key = name_of_key(key, scancode);
        self->press = input;
        self->scancode = scancode;
        self->pressing = true;
    } else if (held) {
        input.key = *held;
        *held = (KeyName){""};
        enqueue(self, input);
    }
}

static KeyName name_of_character(unsigned character) {
    static const unsigned char LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    KeyName name = {""};
    int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (int i = trailing; i > 0; i--, character >>= 6)
        name.text[i] = (char)(0x80 | (character & 0x3f));
    name.text[0] = (char)(LEADS[trailing] | character);
    return name;
}

// It follows the press that typed it. This is the name that a browser gives, on any layout.
static void on_character(GLFWwindow *glfw, unsigned character, int modifiers) {
    WindowInput *self = glfwGetWindowUserPointer(glfw);
    (void)modifiers;
    if (character != ' ')
        self->press.key = name_of_character((unsigned)towlower((wint_t)character));
    window_input_flush(self);
}

void window_input_init(WindowInput *input, GLFWwindow *glfw, void (*wake)(void *), void *context) {
    input->glfw = glfw;
    input->wake = wake;
    input->context = context;
    lock_init(&input->lock);
    glfwSetWindowUserPointer(glfw, input);
    glfwSetCursorPosCallback(glfw, on_cursor);
    glfwSetCursorEnterCallback(glfw, on_enter);
    glfwSetWindowFocusCallback(glfw, on_focus);
    glfwSetMouseButtonCallback(glfw, on_button);
    glfwSetScrollCallback(glfw, on_scroll);
    glfwSetKeyCallback(glfw, on_key);
    glfwSetCharModsCallback(glfw, on_character);
    glfwGetCursorPos(glfw, &input->cursor[0], &input->cursor[1]);
}

void window_input_finish(WindowInput *input) {
    lock_finish(&input->lock);
}

bool window_input_next(WindowInput *input, Input *next) {
    lock_acquire(&input->lock);
    bool any = input->count;
    if (any) {
        *next = input->queue[input->first];
        input->first = (input->first + 1) % MOST_INPUTS;
        input->count--;
    }
    lock_release(&input->lock);
    return any;
}
