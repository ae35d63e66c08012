// What holds for any OpenGL context, whoever made it. All of these ask the current one.
#pragma once

#include <stdbool.h>

// Whether contexts are to report errors, which then abort. It is for tests.
bool context_debugging(void);
// Once GL's functions are loaded.
void context_prepare(void);
bool context_is_software(void);
// The same, by the name that any context gives its renderer.
bool renderer_is_software(const char *renderer);
// The GPU was reset, and nothing that this context draws will show again.
bool context_lost(void);
