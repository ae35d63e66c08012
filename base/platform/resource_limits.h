// What this process may use of the machine: a batch job often has far less than the node.
#pragma once

#include <stddef.h>

int machine_cores(void);
size_t machine_memory(void);
