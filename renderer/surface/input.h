// What a person does with a pointer or a keyboard.
#pragma once

#include <stdbool.h>

typedef enum InputType {
    POINTER_MOVE,
    POINTER_DOWN,
    POINTER_UP,
    POINTER_WHEEL,
    POINTER_EXIT,   // it has left the picture, and a drag may go on
    POINTER_CANCEL, // it has gone, and a press ends with no click
    KEYBOARD_DOWN,
    KEYBOARD_UP,
} InputType;

typedef enum Button { BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT } Button;
enum { MODIFIER_SHIFT = 1, MODIFIER_CTRL = 2, MODIFIER_ALT = 4, MODIFIER_SUPER = 8 };

typedef struct KeyName {
    char text[32];
} KeyName;

typedef struct Input {
    InputType type;
    double x, y; // in the pixels of a picture of the size below
    int width, height;
    Button button;
    double delta;
    unsigned modifiers;
    KeyName key;
    bool repeat; // the key is being held down
} Input;
