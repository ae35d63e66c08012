// This process's standing with the system.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// First of all. A closed standard stream gets an empty one, and a broken pipe or a limit on
// file sizes becomes an error.
void process_prepare(void);
// It was started to outlive its terminal, as by nohup.
bool process_ignores_hangup(void);
// Raises the limit on open files towards `wanted`, and returns how many of those are still free.
size_t process_free_descriptors(size_t wanted);
