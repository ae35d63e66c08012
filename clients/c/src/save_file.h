/* Saves a file atomically, by renaming a temporary one. */
#pragma once

#include "spritecast.h"

/* Writes a file whole, or leaves what was there. A pipe or a device is written as it is. */
scast_status scast_save(const char *path, const char *bytes, size_t size);
